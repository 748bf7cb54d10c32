"""Whether a page is only a view of another or a tool of its site: a history, an old revision, a source, a form.

The crawl asks in order to park a pattern of such pages, and the exports in order to leave out those that were fetched.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import unquote_plus

from salticid.web import url_templates, urls
from salticid.web.actions import commands

ENOUGH_CONTENT = 5  # Pages without `noindex` that show a site to use it for something else than its content.
MARKDOWN_LINK = re.compile(r"(?<![!\\])\[((?:[^\[\]\\]|\\.|\[[^\[\]]*+\])*+)\]\(<?((?:[^\s()<>]|\([^\s()]*+\))*+)>?\)")

_MOST_TRIED = 30  # Linked pages that may be the subject.
_SHORTEST_ECHO = 5  # Characters of a headline.
_FEWEST_WORDS = 5  # In a sentence.
_WORD = re.compile(r"[^\W_]+")
_ROW = re.compile(r"\||\s*(?:-|\d+\.) .*\]\(")  # Of a table, or of a list and with a link.
_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
# Markup whose words a page does not show: the directives of reST and MyST, front matter, roles, tags, links' targets.
_MARKUP = re.compile(
    r"^[ ]*\.\. .*+(?:\n(?:[ \t].*+)?$)*+|^(?:```+\{|:::+\{|\A---$).*+(?:\n(?!```|:::|---).*+)*+"
    r"|:[\w:-]{1,30}:|<[^<>]*+>|\]\([^()]*+\)",
    re.MULTILINE,
)
_REVISION = re.compile(r"(?<![a-z])(?:rev(?:ision)?s?|revid|oldid|diff|history)(?![a-z])", re.IGNORECASE)
_PAGER_TEXT = re.compile(r"\W*(?:\d{1,4})?\W*")
_PAGER_ADDRESS = re.compile(r"(?:pag(?:e|ed|ina)|seite|start|offset|skip|[?&]pg?)[-_=/]?\d{1,6}(?:[/&.]|$)", re.I)


class Evidence(StrEnum):
    NOINDEX = "marked noindex, unlike the site's content"
    REVISION = "an old revision of another page"
    SOURCE = "the source of another page"
    CANONICAL = "a copy of the page that it names as canonical"
    NO_TEXT = "about another page, and adds no text"


class PageText(NamedTuple):
    url: str
    headline: str
    markdown: str  # With the comments.
    is_html: bool
    canonical: str | None
    date: str | None
    directives: Sequence[str]
    links: Mapping[str, str]
    source: str | None  # The page that led to it, unless it is a seed or a frame, which always stay,
    link_text: str  # and with which words.


Lookup = Callable[[str], PageText | None]


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def subject_of(page: PageText, stored: Lookup) -> PageText | None:
    """The page that this one is about: its canonical page, or one that its address or headline names."""
    named = [url for url in (page.source, *page.links) if url and url_templates.name_in(page.url, url)]
    named.sort(key=lambda url: (-url_templates.end_of_name(page.url, url), len(url)))
    for url in filter(None, (page.canonical, *named[:_MOST_TRIED], page.source)):
        if url != page.url and (other := stored(url)) and _is_about(page, other, is_named=url in named):
            return other
    return None


def _is_about(page: PageText, other: PageText, is_named: bool) -> bool:
    template = url_templates.template(page.url, other.url)
    is_sibling = url_templates.matches(template, url_templates.address(other.url))
    if not other.is_html or other.canonical == page.url or is_sibling:
        return False
    if "noindex" in other.directives and not page.url.startswith(other.url):
        return False
    if page.canonical == other.url or _echoes(page, other) or not page.is_html:
        return True
    # A folder's index is named in the address of each of its pages.
    return is_named and sum(url_templates.template(url, other.url) == template for url in other.links) <= 1


def _echoes(page: PageText, other: PageText) -> bool:
    return len(other.headline) >= _SHORTEST_ECHO and other.headline in page.headline


def evidence(page: PageText, sibling: PageText | None, stored: Lookup, has_content: bool) -> Evidence | None:
    """None for content.

    `sibling` is another page of the same pattern, which shows what text they all have. `has_content` says whether
    the site has `ENOUGH_CONTENT`.
    """
    subject = subject_of(page, stored)
    is_among_marked = not subject or "noindex" in subject.directives
    if (is_among_marked and not has_content) or (not subject and _is_listing(page)):
        return None
    if not page.is_html:
        return Evidence.SOURCE if subject and _is_source(page, subject) else None
    if subject and _is_revision(page, subject):
        return Evidence.REVISION
    if "noindex" in page.directives:
        return None if _is_content_though_noindex(page, subject, sibling) else Evidence.NOINDEX
    if not subject or _is_further_page(page) or _leads_to_its_kind(page, subject):
        return None
    if any(_own_sentences(page, subject, sibling)):
        return None
    if page.canonical == subject.url:
        return Evidence.CANONICAL
    # With the same text and as many links it may be a version or a translation, which differs on other pages.
    is_twin = not any(_own_sentences(subject, page, None)) and len(page.links) * 2 > len(subject.links)
    return None if is_twin else Evidence.NO_TEXT


def _is_revision(page: PageText, subject: PageText) -> bool:
    """A numbered page that the site plays down, and that has some of its subject's text in place of the rest."""
    if not url_templates.has_number(page.url, subject.url) or _is_further_page(page):
        return False
    ours, theirs = (
        {one.words for one in _sentences(text.markdown) if not one.is_navigation} for text in (page, subject)
    )
    is_edited = bool(theirs - ours) and any(len(sentence) >= _FEWEST_WORDS for sentence in ours & theirs)
    is_named = _REVISION.search(urls.target(page.url)) is not None
    if "noindex" in page.directives:  # Then it may share no sentence with the page.
        return is_edited or is_named or "nofollow" in page.directives
    return page.canonical == subject.url and is_edited and is_named  # Another version of a manual is content.


def _is_content_though_noindex(page: PageText, subject: PageText | None, sibling: PageText | None) -> bool:
    own = list(_own_sentences(page, subject, sibling))
    if _is_further_page(page):
        return bool(own)
    if subject and any(map(commands.is_command, set(words(page.url)) - set(words(subject.url)))):
        return False  # An editor may say anything, such as that the page is locked, and opening one may lock it.
    if subject and "nofollow" not in page.directives and sum(one.is_data for one in own) > 1:
        return not _REVISION.search(urls.target(page.url))
    # Tools show lists of links, and those about another page also logs and that page's text.
    prose = [one for one in own if not one.is_navigation and not (subject and one.is_fragment)]
    whole = (one for one in (_sentences(page.markdown) if subject else own) if not one.line.startswith("#"))
    return 2 * sum(len(one.words) for one in prose) > sum(len(one.words) for one in whole)


def _is_listing(page: PageText) -> bool:
    """A site may keep its tag pages out of search engines, and still ask robots to follow their links."""
    targets = (url.partition("#")[0] for _, url in MARKDOWN_LINK.findall(page.markdown))
    inward = (url for url in targets if url in page.links and urls.host(url) == urls.host(page.url))
    return "nofollow" not in page.directives and any(inward)


def _is_further_page(page: PageText) -> bool:
    is_numbered = bool(page.link_text and _PAGER_TEXT.fullmatch(page.link_text))
    return is_numbered or _PAGER_ADDRESS.search(urls.target(page.url)) is not None


def _leads_to_its_kind(page: PageText, subject: PageText) -> bool:
    """As the pages of another version of a manual do."""
    template = url_templates.template(page.url, subject.url)
    return any(url_templates.matches(template, url_templates.address(url)) for url in page.links.keys() - subject.links)


def _is_source(page: PageText, subject: PageText) -> bool:
    """Whether a text file has the page's headline, and apart from markup hardly a word that the page lacks."""
    theirs, ours = set(words(subject.markdown)), words(_MARKUP.sub("", page.markdown))
    has_headline = set(words(subject.headline)) <= set(words(page.markdown))
    return has_headline and 10 * sum(word in theirs for word in ours) >= 9 * len(ours)


class _Sentence(NamedTuple):
    words: tuple[str, ...]
    line: str

    @property
    def is_navigation(self) -> bool:
        linked = sum(len(words(text)) for text, _ in MARKDOWN_LINK.findall(self.line))
        return self.line.startswith("#") or 3 * linked >= len(words(MARKDOWN_LINK.sub(r"\1", self.line)))

    @property
    def is_data(self) -> bool:
        """A row of a table that is no entry of a log."""
        from salticid.extract import dates

        return self.line.startswith("|") and "](" not in self.line and not dates.tells_time(self.line)

    @property
    def is_fragment(self) -> bool:
        return len(self.words) < _FEWEST_WORDS or _ROW.match(self.line) is not None


def _sentences(markdown: str) -> Iterator[_Sentence]:
    for line in markdown.splitlines():
        parts = _BREAK.split(MARKDOWN_LINK.sub(r"\1", line))
        yield from (_Sentence(tuple(found), line) for part in parts if (found := words(part)))


def _own_sentences(page: PageText, subject: PageText | None, sibling: PageText | None) -> Iterator[_Sentence]:
    """Those that are not the subject's, and not the sibling's with another page's name filled in."""
    known = {one.words for one in _sentences(subject.markdown)} if subject else set()
    names = {*words(unquote_plus(urls.target(page.url))), *words(subject.headline if subject else "")}
    shared = set()
    if sibling:
        theirs = {
            *words(unquote_plus(urls.target(sibling.url))),
            *_only_in(words(sibling.headline), words(page.headline)),
        }
        shared = {_only_in(one.words, names | theirs) for one in _sentences(sibling.markdown)}
    for one in _sentences(page.markdown):
        if one.words not in known and _only_in(one.words, names) not in shared:
            yield one


def _only_in(these: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    others = set(others)
    return tuple(word for word in these if word not in others)
