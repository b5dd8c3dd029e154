find_package(fmt REQUIRED GLOBAL)
find_package(Threads REQUIRED GLOBAL)
offramp_folder(LINKS fmt::fmt Threads::Threads)
