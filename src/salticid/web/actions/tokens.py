"""Finds the tokens with which a site proves that a request comes from its own page. Only actions need one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from salticid.web import urls
from salticid.web.actions.addresses import query_pairs
from salticid.web.link_extractor import Outline

_TOKEN_NAME = re.compile(
    r"nonce|[cx]srf|token|authenticity|sess(?:ion)?_?key|^(?:sectok|sesc|auth|hash|sig|signature)$"
    r"|(?:form|post|logout|secure|security|auth)_?(?:key|hash)"
)
_PAGING_NAME = re.compile(r"page|next|prev|continu|cursor|start")
_ID_NAME = re.compile(r"(?<!s)id$|commit|sha|^(?:v|ver|version|rev|ref|slug|name|utm_\w+)$")
# A run of letters and digits that is no word with a number after it.
_RANDOM = re.compile(r"(?![a-zA-Z]+\d{1,4}$)(?=.*\d)(?=.*[a-zA-Z])[a-zA-Z\d]{8,}|[a-zA-Z]{24,}|\d{12,}")
_PIECE = re.compile(r"[a-zA-Z\d]{8,}")
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
_MANY_LINKS = 4
_SHOWN = 7  # Characters, as of a commit's hash.


def named_in(url: str) -> str | None:
    """The parameter whose name says that it is a token."""
    names = (name for name, value in query_pairs(url) if value and _TOKEN_NAME.search(name.lower()))
    return next((name for name in names if not _PAGING_NAME.search(name.lower())), None)


def random_values(text: str) -> list[str]:
    uuids = _UUID.findall(text) if text.count("-") >= 4 else []
    return uuids or [piece for piece in _PIECE.findall(text) if _RANDOM.fullmatch(piece)]


def of_page(outline: Outline, url: str) -> set[str]:
    """The random values that are in a page's forms or on many of its links, and that name nothing."""
    found = set(_carried(outline.hidden_values()))
    for action in filter(None, map(outline.resolve, outline.form_actions())):
        found.update(_carried(query_pairs(action)))
    carriers, sessions = Counter[str](), set[str]()
    for link in outline.links():
        if "?" in link and urls.site(link) == urls.site(url):
            pairs = list(query_pairs(link))
            carriers.update(carried := set(_carried(pairs)))
            if len(pairs) == 1 and _is_home(link):  # Even the way home has it, so it tells no links apart.
                sessions |= carried
    found.update(token for token, count in carriers.items() if count >= _MANY_LINKS)
    if not found:
        return found
    shown = {word[:_SHOWN] for word in re.findall(r"[a-zA-Z\d]+", outline.visible_text())}
    return {token for token in found - sessions - set(random_values(url)) if token[:_SHOWN] not in shown}


def _carried(pairs: Iterable[tuple[str, str]]) -> Iterator[str]:
    for name, value in pairs:
        names_a_thing = _ID_NAME.search(name.lower()) and not _TOKEN_NAME.search(name.lower())
        if not names_a_thing and "/" not in value[:8]:
            yield from random_values(f"{name} {value}")


def _is_home(url: str) -> bool:
    return urls.path(url) == "/" or urls.path(url).rpartition("/")[2].startswith("index.")
