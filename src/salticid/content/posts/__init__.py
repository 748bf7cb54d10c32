"""Reads the posts on a page of any forum, issue board or mail archive. No I/O, and nothing about any one engine.

`sheet` flattens the page, and `marks` finds all that could be a time or a name. `search` chooses the bodies, and
`records` gives each the markup around it. `bylines`, `references` and `writing` then read the fields, and `verdict`
says whether it was a thread at all.
"""

from salticid.content.posts.reading import read
from salticid.content.posts.thread import Habits, Post, Thread

__all__ = ["Habits", "Post", "Thread", "read"]
