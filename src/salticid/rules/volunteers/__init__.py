"""Matching in volunteers' browsers.

The `coordinator` owns the job, and deals its texts to `gateway` processes, which also run the crawl. In a gateway, the
`counter` speaks HTTP to browsers, the `desk` keeps the texts and checks answers, and the `ledger` decides who works on
what and whom to believe. `page/` is what a browser runs, and `briefing` is the data that it runs on.
"""
