"""Refreshing: which stored pages to ask for again, and what has changed.

feature, round, extension  one round in the loop: start here
rates, hints, forecast     the chance that each page has changed, by its history and by sitemaps, feeds and links
news, news_sources         reading what a site announces, and where to read it
news_lists                 what a page that lists others announces
locator, aliases           which page an announced URL stands for
staleness, schedule        what a visit would gain, and spending a round's requests by that
daily_budget, watch_file   the rounds of a watch
forecaster, store          keep the forecast in the shards
changes, diff              the table `changes`, histories and differences
notifications, atom        reporting them

The package is not called `refresh`, since `salticid.refresh` is a function.
"""
