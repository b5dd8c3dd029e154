offramp_folder(USES report search)
