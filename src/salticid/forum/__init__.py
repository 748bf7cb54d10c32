"""Forums, and pages like a sample.

feature, options, setup    how it joins the core: start here
planner/                   learns which links lead to threads, and follows only those
plan, plan_files           the plan that it writes down, which people can edit
posts/                     reads the posts on a page
post_cache, thread_sorter  the posts of all stored pages, and their threads
tables                     the table `posts`
"""
