"""Merges the pages of one thread into its posts: each once, as last seen, in order."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from salticid.forum.posts.class_names import pattern_of
from salticid.forum.posts.thread import Post, Thread
from salticid.web import url_shapes

MAX_CANDIDATES = 8  # Of the posts that share a key. One member's thousand "+1" would otherwise take quadratic time.

_SITE_WIDE = re.compile(r"\d{5}|[0-9a-zA-Z]{24}")
_NUMBER = re.compile(r"\d{1,9}")


class ThreadPage(NamedTuple):
    """A page of a thread, as one fetch found it."""

    url: str
    fetched_at: float
    thread: Thread
    is_usual: bool = True  # It is built as most of its site's threads are, and is no view for printing, say.


class Sighting(NamedTuple):
    page: ThreadPage
    post: Post


@dataclass(eq=False)
class MergedPost:
    """One post, with each time that it was seen."""

    sightings: list[Sighting] = field(default_factory=list)
    parent: "MergedPost | None" = None
    position: int = 0
    key: str = ""  # Tells it from the thread's other posts, and outlasts edits.

    def latest(self) -> Sighting:
        """The post's text as last seen in full, with the best value that any page gave for each other field."""
        newest = sorted(self.sightings, key=lambda seen: -seen.page.fetched_at)
        page, post = next((seen for seen in newest if not seen.post.text.endswith(("…", "..."))), newest[0])
        posts = [post, *(seen.post for seen in newest)]
        # "3 hours ago" is the more exact, the sooner it is read.
        dated = next((post for post in posts if post.is_time_exact), None) or next(
            (post for post in reversed(posts) if post.posted_at), post
        )
        return Sighting(
            page,
            post._replace(
                author=next((post.author for post in posts if post.author), None),
                posted_at=dated.posted_at,
                is_time_exact=dated.is_time_exact,
                permalink=next((post.permalink for post in posts if post.permalink), None),
                number=next((post.number for post in posts if post.number is not None), None),
            ),
        )


def is_site_wide(anchor: str | None) -> bool:
    """Whether an anchor is long enough to be unique on the whole site, and not only in its thread."""
    return bool(anchor and _SITE_WIDE.search(anchor))


def join(pages: Sequence[ThreadPage]) -> list[MergedPost]:
    entries: list[MergedPost] = []
    by_key: dict[Hashable, list[MergedPost]] = defaultdict(list)
    for page in sorted(pages, key=_page_order):
        on_page: list[MergedPost] = []
        for post in page.thread.posts:
            seen, keys = Sighting(page, post), list(_keys(post))
            candidates = (entry for key in keys for entry in by_key[key][-MAX_CANDIDATES:])
            if not (entry := next((entry for entry in candidates if _is_same(entry, seen)), None)):
                entries.append(entry := MergedPost())
            for key in keys:
                if entry not in by_key[key][-MAX_CANDIDATES:]:
                    by_key[key].append(entry)
            entry.sightings.append(seen)
            if post.parent is not None and on_page[post.parent] is not entry:
                entry.parent = entry.parent or on_page[post.parent]
            on_page.append(entry)
    _link_messages(pages, entries)
    return _keyed(_ordered(entries))


def thread_url(entries: Sequence[MergedPost]) -> str:
    """The address of the fullest page that has the first post."""
    sightings = entries[0].sightings
    page, _ = min(sightings, key=lambda seen: (-len(seen.page.thread.posts), len(seen.page.url), seen.page.url))
    address = page.thread.address or page.url
    # Where each post's address shows the whole thread, the one that was followed changes with each reply.
    links = (post.permalink for _, post in sightings if post.permalink and "#" not in post.permalink)
    return next((link for link in links if url_shapes.shape(link) == url_shapes.shape(address)), address)


def _link_messages(pages: Sequence[ThreadPage], entries: list[MergedPost]) -> None:
    """Set each reply's parent in an archive with a page for each message, where it links to the page it answers."""
    messages = {page.url: entry for entry in entries for page, _ in entry.sightings if len(page.thread.posts) == 1}
    for page in pages:
        if page.url in messages and page.thread.answers != page.url:
            messages[page.url].parent = messages[page.url].parent or messages.get(page.thread.answers or "")


def _page_order(page: ThreadPage) -> tuple[int, str, list[int], int]:
    dates = (post.posted_at or "" for post in page.thread.posts)
    return page.thread.page_number, max(dates, default=""), [*map(int, _NUMBER.findall(page.url))], len(page.url)


def _keys(post: Post) -> Iterator[Hashable]:
    for name in ("anchor", "permalink", "number"):
        if value := getattr(post, name):
            yield name, value
    yield post.author, post.posted_at
    yield post.author, post.text


def _is_same(entry: MergedPost, seen: Sighting) -> bool:
    if entry.sightings[-1].page is seen.page:  # A page may show its best answer twice.
        ours, theirs = entry.sightings[-1].post, seen.post
        is_copy = (ours.markdown, ours.author, ours.posted_at) == (theirs.markdown, theirs.author, theirs.posted_at)
        return is_copy and ours.is_time_exact and not anchors_differ(ours.anchor, theirs.anchor)
    return any(_agree(known, seen) for known in entry.sightings[-MAX_CANDIDATES:])


def _agree(known: Sighting, seen: Sighting) -> bool:
    ours, theirs = known.post, seen.post
    are_timed = ours.is_time_exact and theirs.is_time_exact
    same_time, same_text = are_timed and ours.posted_at == theirs.posted_at, ours.text == theirs.text
    if ours.author and theirs.author and ours.author != theirs.author:
        return same_time and same_text  # A member may be renamed.
    if (same_time and same_text) or (ours.anchor == theirs.anchor and is_site_wide(ours.anchor)):
        return True
    # Places in a thread may be counted afresh on each of its pages.
    same_count = same_time or same_text or known.page.thread.page_number == seen.page.thread.page_number
    if ours.number and ours.number == theirs.number and not is_site_wide(ours.anchor):
        return same_count
    if anchors_differ(ours.anchor, theirs.anchor):
        return False
    if ours.anchor and ours.anchor == theirs.anchor:
        return same_time or same_text or (same_count and not are_timed)
    # Other words in the same minute are an edit, unless they stand on another page of the thread.
    is_edit = known.page.thread.page_number == seen.page.thread.page_number
    if same_time and (is_edit or repeats(ours.text, theirs.text) or repeats(theirs.text, ours.text)):
        return True
    return (same_text and not are_timed) or bool(ours.permalink and ours.permalink == theirs.permalink)


def anchors_differ(ours: str | None, theirs: str | None) -> bool:
    return bool(ours and theirs and ours != theirs and pattern_of(ours) == pattern_of(theirs))


def repeats(text: str, original: str) -> bool:
    """Whether a text is another, or its start."""
    text, original = (" ".join(one.split()) + " " for one in (text, original))
    return original.startswith(text.rstrip(".… ") if text.endswith(("… ", "... ")) else text)


def _ordered(entries: list[MergedPost]) -> list[MergedPost]:
    """Sort posts by their shown numbers, else by time (which is the same in every view), else as shown."""
    posts = {entry: entry.latest().post for entry in entries}
    numbers = {entry: post.number for entry, post in posts.items() if post.number}
    # The number on a lone post may be its ticket's.
    is_alone = len(entries) == 1 and entries[0].sightings[0].page.thread.page_number == 1
    if is_alone or len(set(numbers.values())) < len(entries):
        if all(post.is_time_exact for post in posts.values()):
            entries = sorted(entries, key=lambda entry: posts[entry].posted_at or "")
        numbers = {entry: position for position, entry in enumerate(entries, 1)}
    for entry, number in numbers.items():
        entry.position = number
    return sorted(entries, key=numbers.__getitem__)


def _keyed(entries: list[MergedPost]) -> list[MergedPost]:
    taken: Counter[str] = Counter()
    for entry in entries:
        posts = [post for _, post in sorted(entry.sightings, key=lambda seen: seen.page.fetched_at)]
        first = posts[0]
        named = (post.anchor or post.permalink for post in posts)
        key = (
            next(filter(None, named), None)
            or f"{first.author} {first.posted_at if first.is_time_exact else first.number}"
        )
        entry.key = f"{key} {taken[key]}" if taken[key] else key
        taken[key] += 1
    return entries
