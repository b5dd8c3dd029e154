# The tree learner, which `compile` uses too. The learners that need large libraries are below.
offramp_folder(USES dataset model)
offramp_add_subfolders(.)
