"""GraphML. In the graph of links, a node's id is its URL."""

import html
import re
from contextlib import closing
from typing import IO

from salticid.derived.caches import temporary_database
from salticid.store.reader import Reader

END = b"</graph>\n</graphml>\n"
_GRAPH = "CREATE TABLE nodes (url PRIMARY KEY, stored) WITHOUT ROWID; CREATE TABLE edges (a, b, text)"


def write_links(reader: Reader, as_of: float | None, out: IO[bytes]) -> None:
    # Some readers need every node before the first edge, so the graph is gathered in a temporary database.
    with closing(temporary_database(_GRAPH)) as db:
        for version in reader.versions(as_of):
            links = reader.links(version)
            db.execute("INSERT OR REPLACE INTO nodes VALUES (?, 'true')", (version.url,))
            db.executemany("INSERT OR IGNORE INTO nodes VALUES (?, 'false')", zip(links))
            db.executemany("INSERT INTO edges VALUES (?, ?, ?)", ((version.url, *link) for link in links.items()))
        out.write(head(stored="node boolean", text="edge string"))
        for url, stored in db.execute("SELECT * FROM nodes"):
            out.write(f'<node id="{html.escape(url)}"><data key="stored">{stored}</data></node>\n'.encode())
        for row in db.execute("SELECT * FROM edges"):
            source, target, text = map(escape, row)
            out.write(f'<edge source="{source}" target="{target}"><data key="text">{text}</data></edge>\n'.encode())
        out.write(END)


def head(**keys: str) -> bytes:
    """Each key says what it is for, and its type."""
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">']
    for name, (owner, kind) in zip(keys, map(str.split, keys.values()), strict=True):
        lines.append(f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>')
    return "\n".join([*lines, '<graph edgedefault="directed">\n']).encode()


def escape(text: str) -> str:
    return html.escape(legal(text))


_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def legal(text: str) -> str:
    """XML cannot hold some characters, even escaped."""
    return _FORBIDDEN.sub("\ufffd", text)
