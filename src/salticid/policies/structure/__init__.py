"""Learn which links lead to a site's threads, or to pages like a sample, and follow only those.

links, scripts, flipping, controls   what one page offers: its links, in groups, and which of them turn the page
layouts, goals, threads, lookalikes  whether a page is a target, and what it holds
routes, promise, scout               groups of links across pages, the evidence on each, and which to sample next
atlas, itinerary, surveyor           what is known of a site, what is asked for, and what follows from each page
changes                              which threads have grown since the last run
graph, cheapest                      the plan that is written down
site_planner, planner                the policy, for one site and for all
"""
