"""Learns which links lead to a site's threads, or to pages like a sample, and follows only those.

Such pages are *targets*, and all others are *indexes*. A page is *fruitful* if it has new content, or leads to some. A
*route* is one group of links as it recurs across the site, and a *lead* is a link that has not been followed yet.

policy, site_planner                 the policy, for all sites and for one: start here
links, script_links, pagination      a page's links, in groups, and which of them lead to its next page
goals, layouts                       whether a page is a target, and what it holds
assessor, follower                   judge each fetched page, queue its links, and score their routes
changes                              which threads have grown since the last run
priors, slugs, sampler               which unproven route to try next
state, routes                        all that is known of a site, which is saved with each commit
cheapest_plan                        the plan that is written to the folder
"""
