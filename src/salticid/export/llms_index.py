"""Writes `llms.txt` as llmstxt.org defines it: the site's name, a summary, and lists of links with a note on each."""

import itertools
import posixpath
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import IO, NamedTuple
from urllib.parse import unquote

from salticid.derived.usage import permission
from salticid.export.markdown import heading
from salticid.extract.inline import destination, escape, paragraph_line
from salticid.reports.rows import Row
from salticid.reports.tables import PageRows
from salticid.store.reader import Reader
from salticid.web import urls

NAME = "llms.txt"
_NOTE_LENGTH = 200
_PROSE_LENGTH = 40  # A shorter paragraph is more likely a heading or a byline.
_SENTENCE_END = re.compile(r"[^\W\d_]{3}\W{0,2}[.!?؟।](?:\W?$|\s)|[。！？]")  # Not the dot of "2.1. Options".


class _Entry(NamedTuple):
    url: str
    name: str
    description: str
    opening: str  # Of its text.
    depth: int
    site: str | None

    @property
    def folders(self) -> list[str]:
        """Its host, and then the folders of its path."""
        return [urls.host(self.url), *filter(None, posixpath.dirname(urls.path(self.url)).split("/"))]


def write(reader: Reader, as_of: float | None, use: Sequence[str], pages: Iterable[Row], out: IO[bytes]) -> None:
    """The site is named by its first seed, even if that is not among the pages. If its use is refused, by its host."""
    if entries := sorted(map(_entry, pages), key=lambda entry: entry.depth):
        with closing(PageRows(reader)) as rows:
            (home,) = rows.of([min(reader.versions(as_of), key=lambda version: version.depth)])
        may_quote = permission(reader, as_of, use)(home.url)
        site = _entry(home) if may_quote else _Entry(home.url, urls.host(home.url), "", "", 0, None)
        out.writelines(f"{line}\n".encode() for line in _lines(site, entries))


def _entry(page: Row) -> _Entry:
    name = " ".join((page.headline or page.title or unquote(urls.target(page.url)).strip("/") or page.url).split())
    paragraphs = [text for text in page.text.split("\n\n") if "\t" not in text and " ".join(text.split()) != name]
    # A long line may be an entry in a table of contents. But some languages mark no sentence's end.
    sentences = (text for text in paragraphs if 2 * len(text) >= _PROSE_LENGTH and _SENTENCE_END.search(text))
    opening = next(itertools.chain(sentences, (text for text in paragraphs if len(text) >= _PROSE_LENGTH)), "")
    return _Entry(
        page.url, name, _short(page.description or ""), _short(opening), page.depth, page.opengraph.get("site_name")
    )


def _short(text: str) -> str:
    text = " ".join(text[: 4 * _NOTE_LENGTH].split())
    return text if len(text) <= _NOTE_LENGTH else textwrap.wrap(text, _NOTE_LENGTH - 1)[0] + "…"


def _lines(home: _Entry, entries: list[_Entry]) -> Iterator[str]:
    uses = Counter(note for entry in entries for note in {entry.description, entry.opening})
    yield heading(home.site or home.name)
    if summary := home.description or home.opening:
        yield f"\n> {paragraph_line(escape(summary))}"
    for title, listed in _sections(entries).items():
        yield f"\n{heading(title, level=2)}\n"
        for entry in listed:
            # What other pages have too is the site's, and says nothing of this page.
            note = next((note for note in (entry.description, entry.opening) if note and uses[note] == 1), "")
            yield f"- [{escape(entry.name)}]({destination(entry.url)})" + (f": {escape(note)}" if note else "")


def _sections(entries: list[_Entry]) -> dict[str, list[_Entry]]:
    """By the first folder in which they differ. A folder of one page is not worth a section."""
    levels = zip(*(entry.folders for entry in entries), strict=False)
    shared = len(list(itertools.takewhile(lambda names: len(set(names)) == 1, levels)))
    folders = ["".join(entry.folders[shared : shared + 1]) for entry in entries]
    sizes, sections = Counter(folders), defaultdict(list)
    for folder, entry in zip(folders, entries, strict=True):
        sections[unquote(folder) if folder and sizes[folder] > 1 else "Pages"].append(entry)
    return sections
