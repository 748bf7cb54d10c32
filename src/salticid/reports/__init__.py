"""The tables of a crawl, and what `status`, `why` and `verify` say."""
