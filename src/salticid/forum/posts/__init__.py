"""Extracts the posts from a page of any forum, issue board or mail archive. No I/O, and no code for any one engine.

A post has a *body*, its text, and a *byline*, its author and time. `reader` gives a `thread`, in these steps:

flat_page, class_names            the page as one list of nodes, and what their classes say
marks, timestamps, author_names   all that could be a time or a name (`date_parser` and `date_words` read dates)
selection                         the bodies: `repeated` elements, a single post, `unwrapped` text, or `json_ld`
records                           the markup around each body that belongs to it
bylines, permalinks, replies      each post's author and time, its anchor and link, and its parent
body_text                         its text and Markdown
titles, location                  the thread's title, its board and its other pages
listings, page_type               whether it was a thread at all

Across pages, `thread.Census` learns a site's layouts, `merge` joins a thread's pages, and `signatures` finds
the unmarked ones.
"""

from salticid.forum.posts.reader import read
from salticid.forum.posts.thread import FormatCounts, Post, SiteFormat, Thread

__all__ = ["FormatCounts", "Post", "SiteFormat", "Thread", "read"]
