"""Chromium, and the script that runs inside its pages. It has no network but the crawler's.

discovery, chromium      the executable, its flags and its pool of tabs
devtools                 the process, and the protocol that it speaks
tab                      load a page, act on it, and wait until it is idle
network                  a tab's requests, which the crawler answers
sockets, agent/sockets   its WebSockets, which the crawler holds
render                   a whole page for `crawl`
screenshot               a picture of one
ways, agent/probes       the controls that lead to other pages, or to more of a list
agent/main.js            the commands that `tab` can call in a page
agent/hooks, clock       what the page does while it runs, and its timers
agent/look               a snapshot of the text (survey) and of what can be done (controls, handlers, fields)
agent/actions, lists     firing events, and scrolling
agent/tree, routes       the page through its frames and shadow roots, and its addresses
agent/names              what elements are called, and which a guide means
"""
