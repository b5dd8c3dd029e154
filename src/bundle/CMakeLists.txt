offramp_folder(USES formats pipeline verify target/p4 target/xdp)
