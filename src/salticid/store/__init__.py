"""The crawl folder: WARC files, and the SQLite databases that commit them."""
