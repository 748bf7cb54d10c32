"""Folders with a history, made by importing archives."""

from urllib.parse import urlsplit

import pytest

import salticid
from salticid.api.importer import import_archives
from salticid.model.capture import Capture
from salticid.model.units import start_of
from salticid.store import warc
from tests.server import prose

HOME = "http://a.example"


def page(title, text="", links=None, lang="en", extra=""):
    """The links are outside the main text, which ends with words that no other title gives."""
    anchors = " ".join(f'<a href="{url}">{label}</a>' for url, label in (links or {}).items())
    main = f"<main><p>{text}</p><p>{prose(title + text, 12)}</p></main>"
    head = f'<!doctype html><html lang="{lang}"><meta charset=utf-8><title>{title}</title>{extra}'
    return f"{head}{main}<nav>{anchors}</nav>"


def record(path, body="", when="2020-01-01", status=200, **headers):
    fields = [(name.encode(), value.encode()) for name, value in {"Content-Type": "text/html", **headers}.items()]
    url, time = path if "://" in path else HOME + path, start_of(when) if isinstance(when, str) else when
    return warc.pack(Capture(url, time, status, b"HTTP/1.1 %d X" % status, fields, body.encode())).response


def load(out, *records):
    archive = out.with_suffix(".warc.gz")
    archive.write_bytes(b"".join(records))
    import_archives([archive], out, {}, pytest.fail)
    return salticid.open(out)


def found(site, query, **options):
    """The hits in order: their paths, or the URLs of those on other hosts."""
    return [
        urlsplit(hit.url).path if hit.url.startswith(HOME + "/") else hit.url for hit in site.search(query, **options)
    ]
