"""The markup that a copy adds: the start of each head, the entry page, and the pages that stand in for others."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

from salticid.export.offline.names import address

ENTRY = "index.html"

_LOCAL = "'self' file:"
# It stops whatever the rewriting has missed.
_POLICY = (
    f"default-src 'none'; img-src {_LOCAL} data:; font-src {_LOCAL} data:; media-src {_LOCAL} data:;"
    f" style-src {_LOCAL} data: 'unsafe-inline'; frame-src {_LOCAL}; form-action 'none'; base-uri 'none'"
)
HEAD = (
    f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    '<meta http-equiv="x-dns-prefetch-control" content="off"><meta name="referrer" content="no-referrer">'
)
_LOOK = (
    '<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark"><style>'
    "body{font:16px/1.5 system-ui;max-width:52em;margin:2em auto;padding:0 1em;overflow-wrap:anywhere}"
    "h1{font-size:1.5em}h2{font-size:1.15em;margin-top:2em}small{opacity:.7}</style>"
)


class Listed(NamedTuple):
    name: str
    title: str = ""
    viewer: str = ""  # The page that shows it, if it may not be opened by itself.


class Gap(NamedTuple):
    """Something that the copy lacks."""

    page: str  # The URL of the first page that needs it.
    why: str


def entry(about: Sequence[str], starts: Sequence[str], pages: Mapping[str, Listed], gaps: Mapping[str, Gap]) -> bytes:
    def link(url: str) -> str:
        name, title, viewer = pages[url]
        return f'<a href="{escape(address(viewer or name, ""))}">{escape(title or url)}</a>'

    def listed(urls: Iterable[str]) -> Iterator[str]:
        return (f"{link(url)} <small>{escape(url)}</small>" for url in urls)

    missing = (f"{escape(url)} <small>{escape(gap.why)}; on {link(gap.page)}</small>" for url, gap in gaps.items())
    body = _list(listed(starts)) + "".join(f"<p>{escape(line)}</p>" for line in about)
    body += f"<h2>Missing</h2>{_list(missing)}" if gaps else ""
    return notice(f"Offline copy of {starts[0]}", f"{body}<h2>All pages</h2>{_list(listed(sorted(pages)))}")


def notice(title: str, body: str) -> bytes:
    page = f'<!doctype html><html lang="en">{HEAD}{_LOOK}<title>{escape(title)}</title><h1>{escape(title)}</h1>{body}'
    return page.encode(errors="replace")


def picture(source: str) -> bytes:
    """As an image, SVG has no scripts and loads nothing. As a document it would."""
    image = f'<img src="{escape(source)}" alt="" style="max-width:100%">'
    return f'<!doctype html>{HEAD}<body style="margin:0">{image}'.encode()


def refresh(target: str) -> str:
    return f'<meta http-equiv="refresh" content="0; url={escape(target)}">'


def _list(items: Iterable[str]) -> str:
    return "<ul>\n" + "".join(f"<li>{item}</li>\n" for item in items) + "</ul>"
