offramp_folder(USES map device)
