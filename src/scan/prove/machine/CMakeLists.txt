offramp_folder(USES scan/ir)
