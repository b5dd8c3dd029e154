offramp_folder(USES circuit pipeline)
