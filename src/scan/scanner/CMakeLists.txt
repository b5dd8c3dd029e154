offramp_folder(USES scan/detect scan/prove)
