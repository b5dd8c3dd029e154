offramp_folder(USES pipeline)
