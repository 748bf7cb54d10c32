"""An application's graph of states, and what to click next. There is no browser here: see `explore/explorer.py`.

views, forms              a look at a page becomes a *view*, with the events that may be fired
noise, equivalence        which views are one *state*
application, exploration  the moves so far, and the graph and strategy that follow from them
graph, walker             the cheapest way to a goal, and one tab's progress along it
adaptive, prospects       the default strategy; the others are in `strategies`
experience                what carries over from one page of a site to the next
"""
