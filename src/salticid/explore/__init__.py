"""Exploring a JavaScript application: its graph of states, and which event to fire next.

extension, explorer         `explore` as part of a crawl, and the loop that drives the browser's tabs: start here
views                       a snapshot of a page becomes a *view*, with the events that may be fired
noise, equivalence          which views are one *state*
application                 the moves so far, and what carries over to the site's other pages
graph, exploration          states and cheapest paths; a strategy's interface, and each tab's next move
adaptive, prospects         the default strategy and its estimates; the others are in `strategies`
store, state_graph, tables  what is saved, the graph read back from it, and its rows for export
mermaid, mirror             the graph as a diagram, and as static pages
"""
