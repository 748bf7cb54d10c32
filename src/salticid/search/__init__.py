"""Search through time, trends, and the library."""
