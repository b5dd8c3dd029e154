offramp_folder(USES report bundle fit)
