"""Matching in volunteers' browsers, whose answers are not trusted.

The `coordinator` shares the sites among `gateway` processes, which run the ordinary crawl, and sends each text to the
least busy. A gateway holds at most 512 unsettled texts; more wait on disk. The `redirector` sends visitors to each in
turn. A browser runs `page/` in Web Workers: it gets the `job_data` from the gateway's `http_api`, leases batches of
texts, and answers with the numbers of the sentences that match. The `verifier` checks those, and the `ledger` has the
rules on who works on what and whom to believe. `terms` has the limits, and `messages` what the processes exchange.
"""
