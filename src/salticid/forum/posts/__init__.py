"""Reads the posts on a page of any forum, issue board or mail archive. No I/O, and nothing about any one engine.

`reading` is the way in, and gives a `thread`. Its steps:

flat, names                       the page as one list of nodes, and what their classes say
marks, timestamps, people         all that could be a time or a name (`times` and `vocabulary` read the dates)
choice, repeated, lone, loose     which elements are the bodies of posts (`declared` falls back on JSON-LD)
records, extents                  the markup around each body that belongs to it
bylines, references, replies      each post's author and time, its anchor and link, and what it answers
writing, quoting                  its text and Markdown
titles, location                  the thread's title, its board and its other pages
listings, verdict                 whether it was a thread at all

Across pages, `habits` learns a site's layout, `joining` merges a thread's pages, and `signatures` finds unmarked ones.
"""

from salticid.forum.posts.habits import Census, Habits
from salticid.forum.posts.reading import read
from salticid.forum.posts.thread import Post, Thread

__all__ = ["Census", "Habits", "Post", "Thread", "read"]
