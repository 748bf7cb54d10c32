"""A link as one page shows it: its text, the text around it, and the words in its URL."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote_plus

from salticid.extract import words
from salticid.model.page import Page
from salticid.web import urls

_NOT_A_NAME = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp)\b|\b(?:index|www)\b|\d+")
_LONGEST_NAME, _NAME_WORDS = 200, 6
_SHORTEST_ECHO = 3
_FORM_WORDS = 4
_BEFORE, _AFTER = ("/", "=", ":", "%2F", "%3A"), ("", "?", "&", ".", "%")  # What sets a name apart in a URL.


class Mention(NamedTuple):
    label: str
    around: str = ""
    is_echo: bool = False  # It leads to another view of its own page: the history, the source, a form to share it.

    @property
    def form(self) -> str:
        """See `Clues.form`."""
        starts = (word[0] for word in words.split(self.label)[:_FORM_WORDS])
        return "".join("9" if start.isdigit() else "A" if start.isupper() else "a" for start in starts)

    def name(self, url: str) -> str:
        """An echo has the words of its page in its URL, and they say nothing of where it leads."""
        return "" if self.is_echo else name_in(url)

    def caption(self, url: str) -> str:
        """What a model reads: the text, and what the last part of the URL adds."""
        label = self.label.lower()
        name = self.name(url).lower().rstrip("/ ").rpartition("/")[2]
        return " ".join([label, *[word for word in words.split(name) if word not in label][-_NAME_WORDS:]]).strip()


def name_in(url: str) -> str:
    """The words in a URL's path and query."""
    return _NOT_A_NAME.sub(" ", unquote_plus(urls.target(url)[-_LONGEST_NAME:]).replace("_", " "))


def of(page: Page, links: Iterable[str], in_text: Mapping[str, Mention]) -> Iterator[tuple[str, Mention]]:
    """Those that are not in the page's text are in its menus, and are known by their labels."""
    own = "" if "?" in page.url else urls.path(page.url).rstrip("/").rpartition("/")[2].partition(".")[0]
    own = own if len(own) >= _SHORTEST_ECHO and own != "index" else ""
    for url in links:
        mention = in_text.get(url) or Mention(page.links[url])
        yield url, Mention(mention.label, is_echo=True) if own and _echoes(own, page.url, url) else mention


def _echoes(name: str, source: str, url: str) -> bool:
    before, found, after = url.rpartition(name)
    is_next_page = url.startswith(source) and re.search(r"[?&](?:page|p|start|offset)=\d", after)
    return bool(found) and before.endswith(_BEFORE) and "/" in before[8:] and after[:1] in _AFTER and not is_next_page
