"""Learn which links lead to a site's threads, or to pages like a sample, and follow only those.

Such pages are *targets*, and all others are *indexes*. A page is *fruitful* if it has new content, or leads to some. A
*route* is one group of links as it recurs across the site, and a *lead* is a link that has not been followed yet.

planner, site_planner                the policy, for all sites and for one: start here
links, scripts, flipping, controls   a page's links, in groups, and which of them turn the page
goals, threads, lookalikes, layouts  whether a page is a target, and what it holds
assessor                             what follows from each page
changes                              which threads have grown since the last run
follower                             asks for pages, and credits or blames their routes
priors, names, sampling              which unproven route to try next
state, routes                        all that is known of a site, which is saved with each commit
graph, cheapest_plan                 the plan that is written down
"""
