offramp_folder(USES bundle dataset engine formats interpreter packet)
