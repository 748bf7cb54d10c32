"""Reads users' input: seeds, cookies, headers and the archives of other tools."""
