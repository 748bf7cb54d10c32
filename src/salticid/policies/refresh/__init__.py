"""Which stored pages to ask for again.

`rates` says how often each page changes by itself, `bursts` whether many have just changed at once, and `witnesses`
how far sitemaps, feeds, link texts and expiry dates can be believed. `forecast` joins them, and `schedule` spends a
budget by that.
"""
