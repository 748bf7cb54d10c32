"""The Python API, which the command line also uses. `salticid/__init__.py` lists its public names."""
