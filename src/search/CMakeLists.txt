offramp_folder(USES train/learners fit device)
