offramp_folder(USES report deploy)
