"""The link graph as GraphML. A node's id is its URL."""

import html
import re
import sqlite3
from contextlib import closing
from typing import IO

from salticid.store.reader import Reader

_HEAD = b"""<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="stored" for="node" attr.name="stored" attr.type="boolean"/>
<key id="text" for="edge" attr.name="text" attr.type="string"/>
<graph edgedefault="directed">
"""
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(reader: Reader, as_of: float | None, out: IO[bytes]) -> None:
    # Some readers need every node before the first edge, so the graph is gathered in a temporary database.
    with closing(sqlite3.connect("")) as db:
        db.executescript("CREATE TABLE nodes (url PRIMARY KEY, stored) WITHOUT ROWID; CREATE TABLE edges (a, b, text)")
        for version in reader.versions(as_of):
            links = reader.links(version)
            db.execute("INSERT OR REPLACE INTO nodes VALUES (?, 'true')", (version.url,))
            db.executemany("INSERT OR IGNORE INTO nodes VALUES (?, 'false')", zip(links))
            db.executemany("INSERT INTO edges VALUES (?, ?, ?)", ((version.url, *link) for link in links.items()))
        out.write(_HEAD)
        for url, stored in db.execute("SELECT * FROM nodes"):
            out.write(f'<node id="{html.escape(url)}"><data key="stored">{stored}</data></node>\n'.encode())
        for row in db.execute("SELECT * FROM edges"):
            source, target, text = (html.escape(_NOT_XML.sub("", value)) for value in row)
            out.write(f'<edge source="{source}" target="{target}"><data key="text">{text}</data></edge>\n'.encode())
        out.write(b"</graph>\n</graphml>\n")
