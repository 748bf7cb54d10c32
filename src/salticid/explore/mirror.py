"""The states as a folder of static HTML pages, each linked to the states that its clicks lead to."""

from html import escape

from selectolax.lexbor import LexborHTMLParser

from salticid.explore.state_graph import Explored
from salticid.explore.tables import explored, states_of
from salticid.export.folders import Files
from salticid.reports.rows import Row
from salticid.store.reader import Reader

# Crawled markup is shown, but can neither run nor load anything.
_HEAD = (
    '<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy"'
    " content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'\">"
    '<meta name="viewport" content="width=device-width"><title>{title}</title>'
    "<style>body{{font:16px/1.5 system-ui;max-width:60em;margin:auto;padding:1em}}svg{{max-height:1.5em}}</style>"
)
_ACTIVE = (
    "script, iframe, frame, object, embed, base, meta, link, style, noscript, xmp, noembed, noframes, animate, set"
)
_KEPT = frozenset(
    {"id", "href", "alt", "title", "lang", "dir", "colspan", "rowspan", "hidden", "open", "type", "value"}
)


def files(reader: Reader, as_of: float | None) -> Files:
    sections = []
    for app in explored(reader, as_of):
        edges, entries = app.edges(), []
        for state in states_of(app):
            ways = [_item(target, event) for target, events in edges[state.id].items() for event in events]
            nav = f'<nav><a href="index.html">All states</a><ul>{"".join(ways)}</ul></nav><hr>'
            page = _HEAD.format(title=escape(state.title or state.url)) + nav + _body(app, state)
            yield f"{state.id}.html", page.encode()
            entries.append(_item(state.id, " › ".join(state.clicks) or "The first state"))
        sections.append(f"<h2>{escape(app.url)}</h2><ol>{''.join(entries)}</ol>")
    if sections:
        yield "index.html", (_HEAD.format(title="States") + "<h1>States</h1>" + "".join(sections)).encode()


def _item(state: str, text: str) -> str:
    return f'<li><a href="{state}.html">{escape(text)}</a></li>'


def _body(app: Explored, state: Row) -> str:
    html = app.apps.view(app.id, state.id)[1]
    body = LexborHTMLParser(html).body if html else None
    if body is None:
        return f"<pre>{escape(state.text)}</pre>"
    for node in reversed(body.css(_ACTIVE)):
        node.decompose()
    for node in body.css("*"):
        for name, value in node.attributes.items():
            if name not in _KEPT or (name == "href" and not (value or "").startswith(("http://", "https://", "#"))):
                del node.attrs[name]
    return body.inner_html or ""
