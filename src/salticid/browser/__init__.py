"""Chromium, and the script that runs inside its pages. It has no network but the crawler's.

finding, chromium        the executable, the process and its pool of tabs
tab                      load, act, and wait until the page is calm
network                  a tab's requests, which `engine/browser_requests.py` answers
rendering                a whole page for `crawl`
agent/main.js            the commands that `tab` can call in a page
agent/hooks, clock       what the page does while it runs, and its timers
agent/look               the text that is shown (survey), and what can be done there (controls, handlers, fields)
agent/actions, lists     doing it, and scrolling
agent/tree, routes       the page through its frames and shadow roots, and its addresses
agent/names              what elements are called, and which a guide means
"""
