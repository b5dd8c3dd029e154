offramp_folder(USES model)
