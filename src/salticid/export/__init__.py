"""Data out: the tables of a crawl, and the formats that they are written in."""
