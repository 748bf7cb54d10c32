"""A crawl in the archive format of McBryan's World Wide Web Worm: a line for each title, reference and image."""

import re
from collections.abc import Container, Iterator
from contextlib import closing

from salticid.derived.texts import Texts
from salticid.store.reader import Reader

_UNTITLED = "Zero Length Title"  # The Worm's own words.
_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def lines(reader: Reader, as_of: float | None = None, only: Container[str] | None = None) -> Iterator[str]:
    """`T URL title`, `R URL page text` and `I URL page title`. With `only`, just the lines about those URLs."""
    with closing(Texts(reader)) as texts:
        for version, derived in texts.of(reader.versions(as_of)):
            fields, page = derived.fields(), version.url
            title = _BREAKS.sub(" ", fields["title"] or "").strip() or _UNTITLED
            found = [("T", page, title)]
            found += [("R", url, f"{page} {text}") for url, text in reader.links(version).items()]
            found += [("I", url, f"{page} {title}") for url in fields["_images"]]
            for letter, url, rest in found:
                if only is None or url in only:
                    yield f"{letter} {url} {_BREAKS.sub(' ', rest).strip()}"
