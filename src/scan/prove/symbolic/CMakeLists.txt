offramp_folder(USES scan/prove/machine scan/prove/reference)
