"""Read what users hand us: seeds, cookies, headers and the archives of other tools."""
