offramp_folder(USES circuit model)
