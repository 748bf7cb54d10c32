"""The token that `serve` asks for by default. It is kept outside the crawl folder, which people pass on."""

import html
import os
import re
import secrets
import tempfile
from pathlib import Path

import click

from salticid.errors import Error

PATTERN = re.compile(r"[\w.~+/=-]{8,200}", re.ASCII)
EXPECTED = "expected 8 to 200 letters, digits or signs among - . _ ~ + / ="


def path() -> Path:
    return Path(click.get_app_dir("salticid")) / "token"


def of_user() -> str:
    """The user's lasting token. It is made on first use, and again if others could have read it."""
    file = path()
    try:
        if not file.exists() or (os.name == "posix" and file.stat().st_mode & 0o077):
            _write_privately(file, secrets.token_urlsafe(24) + "\n")
        token = file.read_text("utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise Error(f"Cannot keep the token in {file}: {error.strerror}. Give one in SALTICID_TOKEN.") from None
    if not PATTERN.fullmatch(token):
        raise Error(f"{file}: {EXPECTED}. Delete it to get a new token.")
    return token


def redirect_page(url: str) -> Path:
    """A file for a browser to open in place of the URL, since other users can read a program's arguments."""
    file = path().with_name("open.html")
    _write_privately(file, f'<!doctype html><meta http-equiv="refresh" content="0; url={html.escape(url)}">')
    return file


def _write_privately(file: Path, text: str) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:  # Only its owner can read it.
        draft.write(text)
    os.replace(draft.name, file)
