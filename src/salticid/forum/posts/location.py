"""Finds a thread's place on its site: its board, its URL, and its other pages."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, islice

from salticid.extract.headline import SEPARATOR
from salticid.extract.inline import Resolver
from salticid.extract.metadata import Metadata
from salticid.forum.posts.flat_page import FlatPage, Node, within
from salticid.forum.posts.titles import PAGE_SUFFIX, bare, is_home
from salticid.web import urls
from salticid.web.tree import relations

MAX_BOARD = 80
MAX_OTHER_PAGES = 60
CRUMB_WORDS = frozenset({"breadcrumb", "breadcrumbs", "crumb", "crumbs", "linktree", "navigate", "trail", "navbit"})

_LIST_TAG = re.compile(r"^\[([\w.-]{2,40})\] ")
_ANSWERS = re.compile(r"(?:in[- ]reply[- ]to|in response to|(?P<list>references)) ?(?::|$)", re.IGNORECASE)
_BOARD_LINK = re.compile(
    r"(?:viewforum|forumdisplay|showforum|board|forums?|categor(?:y|ies)|/[cfr])[/.=?-]\w", re.IGNORECASE
)
_PAGING = re.compile(
    r"[?&;](?:page|pg|paged|pagenum|start|offset|st|seite)=(\d{1,7})(?=[&;]|$)"
    r"|[/_-](?:page|seite)[/_-]?(\d{1,7})(?=\.\w+$|/?$|/?\?)",
    re.IGNORECASE,
)
_VIEW = re.compile(
    r"[?&;](?:(?:sid|s|phpsessid)=\w{20,}"
    r"|(?:sort|order|view|mode|print|noscript|highlight|hilit)(?:=[^&;\d]*)?)(?=[&;]|$)",
    re.IGNORECASE,
)
_JUMP = re.compile(r"^([^?\d]*+\d[^?]*+)\?(?:post|pid|comment)=\d+$")  # To a post, in a thread that the path names.


def board_of(
    flat: FlatPage, first_post: int, metadata: Metadata, title: str, address: str, resolve: Resolver
) -> str | None:
    """The board's name, from the breadcrumbs, or else from the page's <title> or a mailing list's tag."""
    labelled = ((link, flat.label(link)) for link in within(flat.links, 0, first_post) if not is_home(link))
    links = [
        (link, text)
        for link, text in labelled
        if _could_be_board(text, title) and thread_address(resolve(link.get("href")) or "") != address
    ]
    declared = [name for name in metadata.breadcrumbs[1:] if _could_be_board(name, title)]
    rest = bare(metadata.title or "").replace(title, "", 1)
    # The last of these is the site's name.
    parts = [part for part in map(str.strip, SEPARATOR.split(rest)) if _could_be_board(part, title)]
    guesses = (
        declared[-1:],
        _trail(links)[-1:],
        [text for _, text in links if text in parts[:-1]],
        [text for link, text in links if _BOARD_LINK.search(link.get("href")) and _is_in_trail(flat, link)][-1:],
        parts if len(parts) == 2 and title in (metadata.title or "") else [],
        _LIST_TAG.findall(title),
    )
    return next(chain(*guesses), None)


def address_of(url: str, canonical: str | None) -> str:
    """The page's canonical URL if that is credible: some sites give their front page for every page."""
    is_credible = (
        canonical
        and urls.host(canonical) == urls.host(url)
        and len(urls.target(canonical)) > len(urls.target(url)) / 3
        and any(map(str.isdigit, urls.target(canonical)))
    )
    return thread_address(canonical if canonical and is_credible else url)


def thread_address(url: str) -> str:
    """A page's address without what chooses a page or a view of its thread."""
    url = url.partition("#")[0]
    rest = _VIEW.sub("", _PAGING.sub("", _JUMP.sub(r"\1", url)))
    return re.sub("[&;]", "?", rest, count=1) if "?" in url and "?" not in rest else rest


def page_number(url: str) -> int:
    """A number from the URL that orders a thread's pages. It may be an offset in posts, not a page number."""
    paging = _PAGING.search(url)
    return max(1, int(paging[1] or paging[2])) if paging else 1


def other_pages(flat: FlatPage, title: str, is_lone: bool, resolve: Resolver) -> tuple[str, ...]:
    """The URLs of numbered links. On the page of a single message, also of links that bear its subject."""
    hrefs = (
        link.get("href")
        for link in flat.links
        if (text := flat.label(link)).isdecimal()
        or relations(link.get("rel")) & {"next", "prev"}
        or (is_lone and title and title in text)
    )
    found = (url.partition("#")[0] for url in map(resolve, hrefs) if url)
    targets = (form for url in found for form in (url, thread_address(url)))  # It may carry a session.
    return tuple(islice(dict.fromkeys(targets), MAX_OTHER_PAGES))


def answered_page(flat: FlatPage, resolve: Resolver) -> str | None:
    """Where the header "In reply to" leads, or else the last of the "References"."""
    found: dict[bool, Node] = {}  # By whether the header is a list of references.
    for line in flat.lines:
        if header := _ANSWERS.match(line.text):
            is_list = bool(header["list"])
            holder = line.block.parent if line.block.tag in ("th", "td") and line.block.parent else line.block
            end = holder.end if holder.tag in ("li", "tr") else line.end
            if links := [link for link in within(flat.links, line.start, end) if "mailto:" not in link.get("href")]:
                found.setdefault(is_list, links[-1 if is_list else 0])
    url = resolve(found[min(found)].get("href")) if found else None
    return url and url.partition("#")[0]


def _could_be_board(name: str, title: str) -> bool:
    """Whether a breadcrumb may be a board's name, and is not the shortened title or the page's number."""
    is_title = title and (title[: MAX_BOARD // 2] in name or (name.endswith((".", "…")) and name.rstrip(".…") in title))
    return (
        1 < len(name) <= MAX_BOARD
        and any(map(str.isalpha, name))
        and not is_title
        and not PAGE_SUFFIX.search(f"-{name}")
    )


def _trail(links: Sequence[tuple[Node, str]]) -> list[str]:
    """The breadcrumbs. Other links may share their bar, but are marked up differently."""
    slots: dict[str, list[str]] = defaultdict(list)
    for link, text in links:
        if _is_crumb(link) and not _is_pager(link) and link.parent:
            slots[link.parent.slot].append(text)
    return max(slots.values(), key=len, default=[])


def _is_crumb(link: Node) -> bool:
    around = islice(link.lineage(), 5)
    return any(
        CRUMB_WORDS & node.name.words
        or "readcrumb" in node.get("aria-label")
        or node.get("itemprop") == "itemListElement"
        for node in around
    )


def _is_pager(link: Node) -> bool:
    return any({"pagination", "dropdown", "menu"} & node.name.words for node in islice(link.lineage(), 3))


def _is_in_trail(flat: FlatPage, link: Node) -> bool:
    """Whether the link is a breadcrumb: an arrow or a slash comes just before it."""
    before = "".join(node.text for node in flat.nodes[max(0, link.start - 3) : link.start]).rstrip()
    return before.endswith((">", "»", "›", "→", "/", "::"))
