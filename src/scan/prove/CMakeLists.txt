offramp_add_subfolders(.)
offramp_folder(USES findings scan/ir scan/prove/machine scan/prove/reference scan/prove/symbolic)
