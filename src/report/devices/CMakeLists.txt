offramp_folder(USES report findings)
