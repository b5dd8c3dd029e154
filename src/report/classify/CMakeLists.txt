offramp_folder(USES classify report)
