"""Learn which links lead to a site's threads, or to pages like a sample, and follow only those.

links, scripts, flipping   what one page offers: its links, in groups, and which of them turn the page
layouts, goals             whether a page is a target, and what it holds
routes, promise, scout     groups of links across pages, the evidence on each, and which to sample next
atlas, journey, changes    the pages of one site, what follows from each, and which changed since the last run
cheapest, planner          the plan that is written down, and the policy
"""
