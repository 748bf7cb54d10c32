"""The file formats that a crawl's tables are written in."""
