"""GraphML: the graph of links, where a node's id is its URL, or that of states."""

import html
from contextlib import closing
from typing import IO

from salticid.derived.caches import temporary_database
from salticid.explore.tables import explored, states_of
from salticid.export.xml import legal
from salticid.store.reader import Reader

_END = b"</graph>\n</graphml>\n"
_GRAPH = "CREATE TABLE nodes (url PRIMARY KEY, stored) WITHOUT ROWID; CREATE TABLE edges (a, b, text)"


def write_links(reader: Reader, as_of: float | None, out: IO[bytes]) -> None:
    # Some readers need every node before the first edge, so the graph is gathered in a temporary database.
    with closing(temporary_database(_GRAPH)) as db:
        for version in reader.versions(as_of):
            links = reader.links(version)
            db.execute("INSERT OR REPLACE INTO nodes VALUES (?, 'true')", (version.url,))
            db.executemany("INSERT OR IGNORE INTO nodes VALUES (?, 'false')", zip(links))
            db.executemany("INSERT INTO edges VALUES (?, ?, ?)", ((version.url, *link) for link in links.items()))
        out.write(_head(stored="node boolean", text="edge string"))
        for url, stored in db.execute("SELECT * FROM nodes"):
            out.write(f'<node id="{html.escape(url)}"><data key="stored">{stored}</data></node>\n'.encode())
        for row in db.execute("SELECT * FROM edges"):
            source, target, text = map(_escape, row)
            out.write(f'<edge source="{source}" target="{target}"><data key="text">{text}</data></edge>\n'.encode())
        out.write(_END)


def write_states(reader: Reader, as_of: float | None, out: IO[bytes]) -> None:
    out.write(_head(url="node string", text="node string", rank="node double", event="edge string"))
    edges: dict[str, dict[str, list[str]]] = {}
    for app in explored(reader, as_of):
        edges |= app.edges()
        for state in states_of(app):
            data = "".join(f'<data key="{name}">{_escape(str(state[name]))}</data>' for name in ("url", "text", "rank"))
            out.write(f'<node id="{state.id}">{data}</node>\n'.encode())
    for source, targets in edges.items():
        for target, event in ((target, _escape(event)) for target, events in targets.items() for event in events):
            out.write(f'<edge source="{source}" target="{target}"><data key="event">{event}</data></edge>\n'.encode())
    out.write(_END)


def _head(**keys: str) -> bytes:
    """Each key says what it is for, and its type."""
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">']
    for name, (owner, kind) in zip(keys, map(str.split, keys.values()), strict=True):
        lines.append(f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>')
    return "\n".join([*lines, '<graph edgedefault="directed">\n']).encode()


def _escape(text: str) -> str:
    return html.escape(legal(text))
