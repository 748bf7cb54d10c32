"""Parses `--header`, `--auth`, `--cookies` and `--proxy`. No message repeats a value, since any may be secret."""

import base64
import csv
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from salticid.errors import UsageError
from salticid.inputs.text_files import numbered_lines
from salticid.model.access import Access
from salticid.spelling import Opt
from salticid.web import urls
from salticid.web.cookies import CONTROL, Cookie, may_share

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_FOR_A_SITE = re.compile(r"\s*(https?://\S+)\s+(.*)", re.DOTALL | re.IGNORECASE)
_BOOLEANS = {"true": True, "false": False}
_FIELDS = "domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value"


def take_from(options: dict[str, Any]) -> Access:
    """Remove the options that may hold secrets, so that the rest can be saved, and parse them."""
    return gather(*(options.pop(name, None) for name in ("headers", "auth", "cookies", "proxy")))


def gather(
    headers: Mapping[str, str] | Iterable[str] | None,
    auth: str | tuple[str, str] | None,
    cookies: str | Path | None,
    proxy: str | None,
) -> Access:
    if isinstance(headers, Mapping):
        headers = [f"{name}: {value}" for name, value in headers.items()]
    access = Access(proxy=proxy)
    for line in [headers] if isinstance(headers, str) else headers or ():
        if (for_site := _FOR_A_SITE.fullmatch(line)) and (url := urls.resolve(for_site[1])):
            access.add_header(urls.origin(url), *_header(for_site[2]))
        else:
            access.headers.update([_header(line)])
    if auth:
        login = auth if isinstance(auth, str) else ":".join(auth)
        if ":" not in login:
            raise UsageError(f"{Opt('auth')} expects USER:PASSWORD.")
        access.headers["Authorization"] = basic(login)
    if cookies:
        access.cookies = list(_read_cookies(Path(cookies).expanduser()))
    return access


def basic(login: str) -> str:
    return "Basic " + base64.b64encode((login if ":" in login else f"{login}:").encode()).decode()


def _header(line: str) -> tuple[str, str]:
    name, colon, value = (part.strip() for part in line.partition(":"))
    if not colon or not _HEADER_NAME.fullmatch(name) or not value.replace("\t", " ").isprintable():
        raise UsageError(f"{Opt('headers')} expects 'Name: value', on one line.")
    return name.title(), value


def _read_cookies(path: Path) -> Iterator[Cookie]:
    found = expired = 0
    unread: list[int] = []
    try:
        with path.open("rb") as file:
            for number, line in numbered_lines(file, str(path)):
                line, marks = re.subn(r'(?i)^(\s*"?)#HttpOnly_', r"\1", line)
                if line.lstrip(' \t"').startswith("#") or not line.strip(' \t,;"'):
                    continue
                if cookie := _cookie_row(line):
                    found += 1
                    expired += not cookie.is_live(time.time())
                    # Skip one that no header can carry: it is most likely another site's.
                    if cookie.pair and not CONTROL.search(cookie.pair):
                        yield cookie._replace(http_only=bool(marks))
                else:
                    unread.append(number)
                    # Only a title or a header row may come before the cookies.
                    if found or re.search(r"(?i)\b(?:true|false)\b", line):
                        raise UsageError(f"{path}, line {number}: expected {_FIELDS}, with tabs between.")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if not found:
        where = f", line {unread[0]}" if unread else ""
        raise UsageError(f"{path}{where}: no cookies in Netscape format. Export a cookies.txt from the browser.")
    if expired == found:
        raise UsageError(f"Every cookie in {path} has expired. Sign in, and export them again.")


def _cookie_row(line: str) -> Cookie | None:
    for cells in _splittings(line.strip(" \r\n").lstrip()):
        if len(cells) < 6 or not {cells[1].lower(), cells[3].lower()} <= _BOOLEANS.keys():
            continue
        domain, subdomains, path, secure, expiry, name, value = [*cells, ""][:7]
        if re.fullmatch(r"-?\d*(?:\.\d+)?(?:[eE]\+\d+)?", expiry):
            url = urls.resolve(f"http://{domain.lstrip('.')}/") or urls.resolve(f"http://[{domain}]/")
            host = urls.hostname(url) if url else ""  # A browser's file also has cookies of its extensions.
            is_shared = _BOOLEANS[subdomains.lower()] and may_share(host)
            expires = float((expiry.strip("-") and expiry) or 0)
            flags = host, is_shared, path or "/", _BOOLEANS[secure.lower()]
            return Cookie(*flags, name, value, expires=expires if expires > 0 else None)
    return None


def _splittings(line: str) -> Iterator[list[str]]:
    """Each way to split a line into fields. The format has tabs, but editors and spreadsheets change them."""
    if not line.startswith('"'):  # Then quotes around a value are part of it.
        yield [cell.strip() for cell in line.split("\t")]
    for delimiter in "\t,;":
        if len(line) < csv.field_size_limit():
            yield [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    if line.count("\t") < 5:
        yield line.split(None, 6)
