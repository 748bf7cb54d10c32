"""What the focus reads of a page: its words without the site's boilerplate, and how it mentions each link."""

import re
from collections import Counter, OrderedDict
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote_plus

from salticid.content import words
from salticid.content.language import language_of
from salticid.errors import Refused
from salticid.model.page import Page
from salticid.web import passages, tree, urls
from salticid.web.passages import LINK, Passages

_START, _REST = 3000, 3000  # Characters read from the start of a text, and from all over the rest of it.
_SAMPLES = 10
_LEAD = 80  # Words.
_SUMMARY = 400  # Characters.
_AROUND = 70  # Characters on each side of a link.
_MOST_MARKUP = 1 << 20
_LANGUAGE = re.compile(rb"""<html\s[^<>]{0,500}?lang=["']?([\w-]+)""", re.IGNORECASE)
_NOT_A_NAME = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp)\b|\b(?:index|www)\b|\d+")
_REPEATED_SHARE = 0.2
_MENU_REPEATS, _TEXT_REPEATS = 3, 100  # For a block that the host's first page did not have.
_MOSTLY = 0.7  # A block with this share of its text in links is about other pages.
_BLOCKS_REMEMBERED = 100_000


class Mention(NamedTuple):
    """A link, as one page shows it."""

    label: str
    around: str = ""


@dataclass(slots=True)
class Gist:
    title: str
    text: str
    language: str | None
    mentions: dict[str, Mention] = field(default_factory=dict)  # Of the links in the text.
    title_terms: list[str] = field(init=False)
    terms: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.title_terms = words.terms(self.title, self.language)
        self.terms = words.terms(_excerpt(self.text), self.language)

    @property
    def lead(self) -> list[str]:
        return self.terms[:_LEAD]

    @property
    def summary(self) -> str:
        """What a model reads of it."""
        return f"{self.title}. {self.text[:_SUMMARY]}"


@dataclass(slots=True)
class _Habits:
    first: set[int]  # The blocks of the host's first page.
    counts: Counter[int] = field(default_factory=Counter)
    pages: int = 0


class Boilerplate:
    """The blocks of text that each host repeats, as far as the pages so far show."""

    def __init__(self) -> None:
        self._hosts: OrderedDict[str, _Habits] = OrderedDict()
        self._size = 0

    def find(self, host: str, blocks: list[str]) -> list[bool]:
        """Whether each block of a page is boilerplate. The page is remembered."""
        keys = list(map(hash, blocks))
        habits = self._hosts.pop(host, None) or _Habits(set(keys))
        counts, least = habits.counts, max(1, _REPEATED_SHARE * habits.pages)
        # A focused crawl sees many pages alike, and what only those share may be the very topic.
        repeated = [
            (count := counts.get(key, 0)) >= least
            and (key in habits.first or count >= (_MENU_REPEATS if LINK in block else _TEXT_REPEATS))
            for key, block in zip(keys, blocks, strict=True)
        ]
        self._size -= len(counts)
        counts.update(set(keys))
        habits.pages += 1
        if len(counts) > _BLOCKS_REMEMBERED // 4:
            habits.counts = Counter({key: count // 2 for key, count in counts.items() if count > 1})
            habits.pages //= 2
        self._hosts[host] = habits
        self._size += len(habits.counts)
        while self._size > _BLOCKS_REMEMBERED:
            self._size -= len(self._hosts.popitem(last=False)[1].counts)
        return repeated


def of_text(title: str, text: str, *declared: str | None) -> Gist:
    return Gist(title, text, language_of(text, *declared))


def of_page(page: Page, boilerplate: Boilerplate) -> Gist:
    try:
        if page.markup is not None:
            return _of_html(page, page.markup, boilerplate)
        return of_text(page.document.title or name_in(page.url), page.text, page.document.language)
    except Refused:  # A page that cannot be read is stored all the same.
        return of_text(name_in(page.url), "")


def _of_html(page: Page, markup: bytes, boilerplate: Boilerplate) -> Gist:
    found = passages.read(tree.parse(markup[:_MOST_MARKUP], page.settings.max_nesting))
    # A title's parts are blocks too, so that the site's name is known for boilerplate.
    title = [f"{part}\0" for part in re.split(r"\s[-|–—·:»]+\s", page.title)]
    repeated = boilerplate.find(urls.host(page.url), found.blocks + title)
    text, mentions = _read(page, found, repeated)
    own_title = " ".join(part[:-1] for part, stale in zip(title, repeated[-len(title) :], strict=True) if not stale)
    declared = _LANGUAGE.search(markup, 0, 4096)
    languages = declared and declared[1].decode(), page.capture.header("content-language")
    return Gist(own_title, text, language_of(text or own_title, *languages), mentions)


def name_in(url: str) -> str:
    """The words in a URL's path and query."""
    return _NOT_A_NAME.sub(" ", unquote_plus(urls.target(url)[-200:]).replace("_", " "))


def caption(url: str, mention: Mention) -> str:
    """What a model reads of a link: its text, and what the last part of its URL adds."""
    label = mention.label.lower()
    name = name_in(url).lower().rstrip("/ ").rpartition("/")[2]
    return " ".join([label, *[word for word in words.split(name) if word not in label][-6:]]).strip()


def _read(page: Page, found: Passages, repeated: list[bool]) -> tuple[str, dict[str, Mention]]:
    prose: list[str] = []
    mentions: dict[str, Mention] = {}
    anchors = iter(found.anchors)
    for number, block in enumerate(found.blocks):
        place, linked = -1, 0
        while (place := block.find(LINK, place + 1)) >= 0 and (anchor := next(anchors, None)):
            linked += len(anchor.label) + 1
            url = None if repeated[number] else page.outline.resolve(anchor.reference)
            if url and (url not in mentions or not mentions[url].label):
                around = block[max(0, place - _AROUND) : place + len(anchor.label) + _AROUND]
                if len(around) < _AROUND and LINK not in (after := "".join(found.blocks[number + 1 : number + 2])):
                    around = f"{around} {after[:_AROUND]}"  # A headline, and then what it is about.
                mentions[url] = Mention(anchor.label, around.replace(LINK, ""))
        if not repeated[number] and linked < _MOSTLY * len(block):
            prose.append(block)
    return "\n".join(prose).replace(LINK, ""), mentions


def _excerpt(text: str) -> str:
    if len(text) <= _START + _REST:
        return text
    starts = range(_START, len(text), (len(text) - _START) // _SAMPLES + 1)
    return " ".join([text[:_START], *(text[start : start + _REST // _SAMPLES] for start in starts)])
