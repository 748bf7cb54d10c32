"""Chromium, and the script that runs inside its pages. It has no network but the crawler's.

finding, chromium        the executable, the process and its pool of tabs
tab                      load, act, and wait until the page is calm
network                  a tab's requests, which `engine/traffic.py` answers
rendering                a whole page for `crawl`
agent/main.js            the commands that `tab` can call in a page
agent/hooks, clock       what the page does while it runs, and its timers
agent/survey, controls   a *look*: the text that is shown, and what can be done there
agent/actions, lists     doing it, and scrolling
"""
