"""A library as one page of HTML. Each collection is a section, so the markup is flat however deep the tree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape

from salticid.library.entries import COLLECTION, LibraryEntry

_HEAD = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src * data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark }
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 48rem; margin: 2rem auto; padding: 0 1rem }
section + section { border-top: 1px solid #8886; margin-top: 2rem }
li { margin: .5rem 0; overflow-wrap: anywhere }
p { margin: .25rem 0 }
.report { white-space: pre-wrap }
img { display: block; max-width: min(100%, 24rem); max-height: 16rem }
small, nav { opacity: .75 }
</style>"""


def html(top: LibraryEntry, walked: Sequence[tuple[int, LibraryEntry]]) -> str:
    collections = {top.id: top} | {entry.id: entry for _, entry in walked if entry.kind == COLLECTION}
    children = defaultdict(list)
    for _, entry in walked:
        children[entry.parent or top.id].append(entry)

    def section(collection: LibraryEntry) -> Iterator[str]:
        heading = "h1" if collection is top else "h2"
        yield f'<section id="c{collection.id}">\n<{heading} dir="auto">{escape(collection.title)}</{heading}>'
        if collection is not top:
            yield f"<nav>In {_link(collections[collection.parent or top.id])}</nav>"
        yield from _about(collection)
        yield "<ul>"
        for entry in children[collection.id]:
            if entry.kind == COLLECTION:
                yield f"<li><b>{_link(entry)}</b> <small>({len(children[entry.id]):,})</small></li>"
            else:
                yield f'<li id="e{entry.id}">{_link(entry)}{"".join(_about(entry))}</li>'
        yield "</ul>\n</section>"

    sections = (line for collection in collections.values() for line in section(collection))
    return "\n".join([_HEAD, f"<title>{escape(top.title)}</title>", *sections, ""])


def _link(entry: LibraryEntry) -> str:
    target = f"#c{entry.id}" if entry.kind == COLLECTION else entry.url
    title = escape(entry.title)
    return f'<a href="{escape(target)}" dir="auto">{title}</a>' if target else f"<b>{title}</b>"


def _about(entry: LibraryEntry) -> Iterator[str]:
    if entry.author:
        yield f" <small>by {escape(entry.author)}</small>"
    if entry.image:
        yield f'<img src="{escape(entry.image)}" alt="{escape(entry.title)}" loading="lazy">'
    if entry.report:
        yield f'<p class="report" dir="auto">{escape(entry.report)}</p>'
