"""Recognises requests that might change something on a site. `policies/read_only.py` decides what to do about them.

vocabulary   the verbs, in twelve languages
commands     whether a phrase is a command, such as "Delete this post", or a title
addresses    actions in a URL's path and query
links, signs actions in a link's label and markup
tokens       a session's tokens in a URL
api_calls    POST requests that only read
forms        GET forms that only show something
paging       buttons, and their requests, that only read on through a list
messages     WebSocket messages that only read

An action is *plain* if it logs out, removes, buys or votes, and has something to act on. Anything less is only
cause for suspicion.
"""
