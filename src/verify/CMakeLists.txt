offramp_folder(USES model pipeline)
