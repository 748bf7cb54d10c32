"""The posts that a page lists in JSON-LD. That is all there is of them where scripts draw the thread."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from salticid.extract.date_parser import Calendar
from salticid.extract.extract import blocks_of
from salticid.extract.inline import Resolver
from salticid.extract.metadata import Metadata, listed
from salticid.forum.posts import body_text
from salticid.forum.posts.thread import Post

REPLIES = ("acceptedAnswer", "suggestedAnswer", "comment")
MAX_TAGS = 2000  # Parsing takes time in the square of the nesting.

_TAG = re.compile(r"</?[a-z][a-z0-9]*[ />]")


def posts(metadata: Metadata, calendar: Calendar, resolve: Resolver) -> list[Post]:
    is_question = "QAPage" in metadata.types  # A list of frequent questions has them too.
    kinds = ["DiscussionForumPosting", "Question"] if is_question else ["DiscussionForumPosting"]
    openings = [thing for thing in metadata.things if any(kind in listed(thing.get("@type")) for kind in kinds)]
    if len(openings) != 1 or not _body(openings[0]):  # Several are a list of threads.
        return []
    found: list[Post] = []
    places: dict[int, int] = {}
    for thing, parent in _with_replies(openings[0], None):
        if body := _body(thing):
            places[id(thing)] = len(found)
            found.append(_post(thing, body, calendar, resolve)._replace(parent=places.get(id(parent)) or None))
    return found


def _with_replies(thing: dict[str, Any], parent: Any) -> Iterator[tuple[dict[str, Any], Any]]:
    yield thing, parent
    for reply in (reply for key in REPLIES for reply in listed(thing.get(key)) if isinstance(reply, dict)):
        yield from _with_replies(reply, thing)


def _post(thing: dict[str, Any], body: str, calendar: Calendar, resolve: Resolver) -> Post:
    is_html = _TAG.search(body) and body.count("<") <= MAX_TAGS
    blocks = blocks_of(body if is_html else escape(body).replace("\n", "<br>"), resolve)
    author = next(iter(listed(thing.get("author"))), None)
    moment = calendar.stamp(_string(thing, "datePublished", "dateCreated")[:100])
    permalink = resolve(url) if (url := _string(thing, "url")) else None
    return Post(
        *body_text.write(blocks, frozenset(), is_plain_text=False),
        _string(author if isinstance(author, dict) else {"name": author}, "name") or None,
        moment and moment.iso,
        bool(moment and moment.is_exact),
        (permalink and permalink.partition("#")[2]) or None,
        permalink,
    )


def _body(thing: dict[str, Any]) -> str:
    return _string(thing, "text", "articleBody")


def _string(thing: dict[str, Any], *keys: str) -> str:
    return next((value.strip() for value in map(thing.get, keys) if isinstance(value, str)), "")
