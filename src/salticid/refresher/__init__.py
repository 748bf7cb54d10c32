"""Refreshing: which stored pages to ask for again, and what has changed.

feature, round, extension  one round in the loop: start here
rates, hints, forecast     the chance that each page has changed, by its history and by sitemaps, feeds and links
staleness, schedule        what a visit would gain, and spending a round's requests by that
daily_budget, watch_file   the rounds of a watch
forecaster, store          keep the forecast in the shards
changes, diff              the table `changes`, histories and differences
notifications, atom        announcing them

The package is not called `refresh`, since `salticid.refresh` is a function.
"""
