offramp_folder()
