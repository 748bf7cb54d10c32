"""Which stored pages to ask for again.

rates         how often each page changes by itself
bursts        whether many pages have just changed at once
hints, trust  what sitemaps, feeds, link texts and expiry dates say, and how far each is believed
forecast      joins those into the chance that each page has changed
worth         what a visit would gain
schedule      spends one round's requests by that
daily_budget  gives each round of a watch its requests

`refresher/extension.py` runs a round, and `refresher/forecaster.py` keeps the forecast in the shards.
"""
