"""Full-text search of a crawl at any time in its history, and trends.

`updater` reads the shards into the index through `writer`. `hits` and `trend` parse a `query`, open the `index`, read
its `postings` and `columns` through `lookup`, and evaluate the query in a `view`.
"""
