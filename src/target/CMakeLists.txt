offramp_add_subfolders(.)
