offramp_folder(USES pipeline packet)
