"""What the focus reads of a page: its words without the site's boilerplate, and how it mentions each link."""

import re
from dataclasses import dataclass, field

from salticid.extract import words
from salticid.extract.language import language_of
from salticid.focus import passages
from salticid.focus.mentions import Mention, name_in
from salticid.focus.passages import LINK, Boilerplate, Passages
from salticid.model.page import Page
from salticid.web import urls

_START, _REST = 1500, 1500  # Characters read from the start of a text, and from all over the rest of it.
_SAMPLES = 10
_LEAD = 80  # Words.
_SUMMARY, _BEFORE_PROSE = 400, 3000  # Characters.
_AROUND = 70  # Characters on each side of a link.
_MOST_MARKUP = 1 << 20
_LANGUAGE = re.compile(rb"""<html\s[^<>]{0,500}?lang=["']?([\w-]+)""", re.IGNORECASE)
_PROSE = re.compile(r"^[^\n]{60,}[.!?。]$", re.MULTILINE)
_MOSTLY = 0.7  # A block with this share of its text in links is about other pages.


@dataclass(slots=True)
class Excerpt:
    title: str
    text: str
    language: str | None
    mentions: dict[str, Mention] = field(default_factory=dict)  # Of the links in the text.
    title_terms: list[str] = field(init=False)
    terms: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.title_terms = words.terms(self.title, self.language)
        self.terms = words.terms(_sampled(self.text), self.language)

    @property
    def lead(self) -> list[str]:
        return self.terms[:_LEAD]

    @property
    def summary(self) -> str:
        """What a model reads of it: its title and its first prose, past any bylines and tables of facts."""
        start = _PROSE.search(self.text, 0, _BEFORE_PROSE)
        return f"{self.title}. {self.text[start.start() if start else 0 :][:_SUMMARY]}"


def of_text(title: str, text: str, *declared: str | None) -> Excerpt:
    return Excerpt(title, text, language_of(text, *declared))


def of_page(page: Page, boilerplate: Boilerplate) -> Excerpt:
    try:
        if page.markup is not None:
            return _of_html(page, page.markup, boilerplate)
        return of_text(page.document.title or name_in(page.url), page.text, page.document.language)
    except Exception:  # A page that cannot be read is stored all the same.
        return of_text(name_in(page.url), "")


def _of_html(page: Page, markup: bytes, boilerplate: Boilerplate) -> Excerpt:
    found = passages.read(markup[:_MOST_MARKUP])
    # A title's parts are blocks too, so that the site's name is known for boilerplate.
    title = [f"{part}\0" for part in re.split(r"\s[-|–—·:»]+\s", page.title)]
    repeated = boilerplate.find(urls.host(page.url), found.blocks + title)
    text, mentions = _read(page, found, repeated)
    own_title = " ".join(part[:-1] for part, stale in zip(title, repeated[-len(title) :], strict=True) if not stale)
    declared = _LANGUAGE.search(markup, 0, 4096)
    languages = declared and declared[1].decode(), page.capture.header("content-language")
    return Excerpt(own_title, text, language_of(text or own_title, *languages), mentions)


def _read(page: Page, found: Passages, repeated: list[bool]) -> tuple[str, dict[str, Mention]]:
    prose: list[str] = []
    mentions: dict[str, Mention] = {}
    anchors, teaser = iter(found.anchors), ""
    for number, block in enumerate(found.blocks):
        place, linked = -1, 0
        while (place := block.find(LINK, place + 1)) >= 0 and (anchor := next(anchors, None)):
            linked += len(anchor.label) + 1
            around = block[max(0, place - _AROUND) : place + len(anchor.label) + _AROUND]
            if repeated[number] and block != LINK:  # A link around a whole card has a block to itself.
                if not teaser or block.count(LINK) > 1:
                    continue
                around = teaser[-2 * _AROUND :]  # "Read more" is the same everywhere, but what it follows is not.
            elif len(around) < _AROUND and LINK not in (after := "".join(found.blocks[number + 1 : number + 2])):
                around = f"{around} {after[:_AROUND]}"  # A headline, and then what it is about.
            if (url := page.outline.resolve(anchor.reference)) and (url not in mentions or not mentions[url].label):
                mentions[url] = Mention(anchor.label, around.replace(LINK, ""))
        if not repeated[number] and linked < _MOSTLY * len(block):
            prose.append(block)
        teaser = "" if linked or repeated[number] else block
    return "\n".join(prose).replace(LINK, ""), mentions


def _sampled(text: str) -> str:
    if len(text) <= _START + _REST:
        return text
    starts = range(_START, len(text), (len(text) - _START) // _SAMPLES + 1)
    return " ".join([text[:_START], *(text[start : start + _REST // _SAMPLES] for start in starts)])
