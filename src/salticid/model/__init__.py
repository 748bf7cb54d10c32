"""The types that the parts of the crawler hand to each other."""
