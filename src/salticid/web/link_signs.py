"""What a page's markup says about whether following a link changes something."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntFlag
from functools import cached_property

from salticid.web import actions, urls
from salticid.web.outline import Anchor, Outline


class Signs(IntFlag):
    """Of all the links to one URL. They are stored by value."""

    NONE = 0
    ORDINARY = 1  # One link to it has a label and no other sign, which outweighs the signs of the rest.
    NOFOLLOW = 2
    CONFIRMATION = 4
    METHOD = 8  # It declares one other than GET.
    ACTION = 16  # Its label or its icon names an action.
    PLAIN_ACTION = 32
    LOG_OUT = 64
    TOKEN = 128  # Its URL holds one of the page's tokens. Nothing outweighs this.


_SCRIPTED_METHOD = re.compile(r"(?:data-)?hx-(post|put|patch|delete)")
_ASKS_FIRST = re.compile(r"confirm|\breturn\s+[\w.]+\(", re.IGNORECASE)  # A function decides whether to go on.
_MARKED = re.compile(rb"nofollow|confirm|method|hx-|onclick")
_CLASSES = re.compile(r"""class=["']([^"']*)""")
_LETTER = re.compile(r"[^\W\d_]")
_TOKEN_NAME = re.compile(
    r"nonce|[cx]srf|token|authenticity|sess(?:ion)?_?key|^(?:sectok|sesc|auth|hash|sig|signature)$"
    r"|(?:form|post|logout|secure|security|auth)_?(?:key|hash)"
)
_PAGING_NAME = re.compile(r"page|next|prev|continu|cursor|start")
_ID_NAME = re.compile(r"(?<!s)id$|commit|sha|^(?:v|ver|version|rev|ref|slug|name|utm_\w+)$")
# A run of letters and digits that is no word with a number after it.
_RANDOM = re.compile(r"(?![a-zA-Z]+\d{1,4}$)(?=.*\d)(?=.*[a-zA-Z])[a-zA-Z\d]{8,}|[a-zA-Z]{24,}")
_PIECE = re.compile(r"[a-zA-Z\d]{8,}")
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
_MANY_LINKS = 4
_SHOWN = 7  # Characters, as of a commit's hash.


class LinkSigns:
    """Of one page. The work is done for each URL as it is asked about, since most links are known already."""

    def __init__(self, outline: Outline, url: str) -> None:
        self._outline, self._url, self._site = outline, url, urls.site(url)

    def of(self, url: str, otherwise: Anchor | str = "") -> Signs:
        """`otherwise` is the element or the label of a link that is no `<a href>`, as when a script follows it."""
        if urls.site(url) != self._site:
            return Signs.NONE  # One site cannot speak for another's pages.
        stand_in = Anchor({}, otherwise, "") if isinstance(otherwise, str) else otherwise
        if stand_in.attributes or self._outline.tags_match(url, _MARKED) or not _is_ordinary(stand_in.text, url):
            signs = Signs.NONE
            for anchor in self._outline.anchors(url) or [stand_in]:
                signs |= of_anchor(anchor, url)
        else:
            signs = Signs.ORDINARY  # Most links are, and so need not be parsed.
        return signs | Signs.TOKEN if self.has_token(url) else signs

    def has_token(self, url: str) -> bool:
        values = random_values(urls.target(url))
        return bool(values) and not self.tokens.isdisjoint(values)

    @cached_property
    def tokens(self) -> set[str]:
        """The random values that are in its forms or on many of its links, and that name nothing."""
        fields = self._outline.hidden_values()
        found = {token for name, value in fields if not _names_a_thing(name) for token in random_values(value)}
        found.update(token for name, _ in fields for token in random_values(name))
        carriers = Counter[str]()
        for link in self._outline.links():
            if "?" in link and urls.site(link) == self._site:
                pairs = list(actions.query_pairs(link))
                carried = set(_carried(pairs))
                if len(pairs) == 1 and _is_home(link):  # Then even the way home has it: it is the session's name.
                    carriers.subtract(dict.fromkeys(carried, 10**6))
                carriers.update(carried)
        found.update(token for token, count in carriers.items() if count >= _MANY_LINKS)
        found -= {token for token, count in carriers.items() if count < 0}
        text = self._outline.visible_text() if found else ""
        return {token for token in found if token not in self._url and token[:_SHOWN] not in text}


def _is_ordinary(label: str, url: str) -> bool:
    return bool(_LETTER.search(label)) and not actions.in_label(label, url)


def of_anchor(anchor: Anchor, url: str) -> Signs:
    signs = of_label(anchor.text, url)
    for name, value in anchor.attributes.items():
        scripted = _SCRIPTED_METHOD.fullmatch(name)
        method = scripted[1] if scripted else value.strip().lower() if name.endswith("method") else ""
        if method in ("post", "put", "patch", "delete"):
            signs |= Signs.METHOD | Signs.PLAIN_ACTION if method == "delete" else Signs.METHOD
        if "confirm" in name or (name in ("onclick", "class") and _ASKS_FIRST.search(value)):
            signs |= Signs.CONFIRMATION
        if name == "rel" and "nofollow" in value.lower().split():
            signs |= Signs.NOFOLLOW
    if _LETTER.search(anchor.text):
        return signs or Signs.ORDINARY
    for hint in _hints(anchor):
        signs |= of_label(hint, url)
    return signs


def of_label(label: str, url: str) -> Signs:
    action = actions.in_label(label, url) if label else None
    if action is None:
        return Signs.NONE
    signs = Signs.ACTION | Signs.PLAIN_ACTION if action.is_plain else Signs.ACTION
    return signs | Signs.LOG_OUT if action.effect is actions.Effect.LOG_OUT else signs


def _hints(anchor: Anchor) -> Iterator[str]:
    """What stands in for the label of a link that shows only an icon or a number."""
    yield from (anchor.attributes.get(name, "") for name in ("title", "aria-label"))
    if not anchor.text.isdigit() and "<img" not in anchor.inner:  # The classes of these say how they look.
        for classes in [anchor.attributes.get("class", ""), *_CLASSES.findall(anchor.inner)]:
            yield from classes.split()


def token_parameter(url: str) -> str | None:
    """The parameter whose name says that it is a token."""
    names = (name for name, value in actions.query_pairs(url) if value and _TOKEN_NAME.search(name.lower()))
    return next((name for name in names if not _PAGING_NAME.search(name.lower())), None)


def random_values(text: str) -> list[str]:
    return _UUID.findall(text) or [piece for piece in _PIECE.findall(text) if _RANDOM.fullmatch(piece)]


def _carried(pairs: Iterable[tuple[str, str]]) -> Iterator[str]:
    for name, value in pairs:
        if not _names_a_thing(name) and "/" not in value[:8]:
            yield from random_values(f"{name} {value}")


def _names_a_thing(name: str) -> bool:
    return bool(_ID_NAME.search(name.lower())) and not _TOKEN_NAME.search(name.lower())


def _is_home(url: str) -> bool:
    return urls.path(url) == "/" or urls.path(url).rpartition("/")[2].startswith("index.")
