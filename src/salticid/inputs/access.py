"""Parses `--header`, `--auth`, `--cookies` and `--proxy`. No message repeats a value, since any may be secret."""

import base64
import csv
import dataclasses
import io
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from salticid.errors import UsageError
from salticid.inputs import storage_state, text_files
from salticid.model.access import Access
from salticid.spelling import Opt
from salticid.web import urls
from salticid.web.cookies import CONTROL, Cookie, may_share
from salticid.web.encoding import decode_file

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_FOR_A_SITE = re.compile(r"\s*(https?://\S+)\s+(.*)", re.DOTALL | re.IGNORECASE)
_JSON = re.compile(r'\A\s*(?:\{|\[\s*[{\]])|^[ \t{]*"cookies"\s*:', re.MULTILINE)
_BOOLEANS = {"true": True, "false": False}
_FIELDS = "domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value"


def take_from(options: dict[str, Any]) -> Access:
    """Remove the options that may hold secrets, so that the rest can be saved, and parse them."""
    if isinstance(login := options.get("login"), str) and re.match(r"(?:\w+://)?[^/?#]*@", login):
        raise UsageError(
            f"Give the user name and password with {Opt('auth')}, and not in {Opt('login')}, which is saved."
        )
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
        user, _, password = login.partition(":")
        access.account = (user, password) if isinstance(auth, str) or len(auth) != 2 else (auth[0], auth[1])
    if cookies:
        access.cookies, access.storage = _read_cookies(Path(cookies).expanduser())
    return access


def with_basic(access: Access) -> Access:
    """With its account as a header, for where there is no form to fill in."""
    headers = {"Authorization": basic(":".join(access.account))} if access.account else {}
    return dataclasses.replace(access, headers=access.headers | headers, account=None)


def basic(login: str) -> str:
    return "Basic " + base64.b64encode((login if ":" in login else f"{login}:").encode()).decode()


def _header(line: str) -> tuple[str, str]:
    name, colon, value = (part.strip() for part in line.partition(":"))
    if not colon or not _HEADER_NAME.fullmatch(name) or not value.replace("\t", " ").isprintable():
        raise UsageError(f"{Opt('headers')} expects 'Name: value', on one line.")
    return name.title(), value


def _read_cookies(path: Path) -> tuple[list[Cookie], storage_state.Storage]:
    try:
        with path.open("rb") as file:
            data = file.read()  # Once, since it may be a pipe.
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if _JSON.search(text := decode_file(data).lstrip("\ufeff")):
        cookies, storage = storage_state.parse(text, path)
        if not cookies and not storage:
            raise UsageError(f"{path} has no cookies and no local storage. Sign in, and save the storage state again.")
    else:
        cookies, storage = _netscape(text_files.numbered_lines(io.BytesIO(data), str(path)), path), {}
    if not storage and not any(cookie.is_live(time.time()) for cookie in cookies):
        raise UsageError(f"Every cookie in {path} has expired. Sign in, and export them again.")
    # Skip one that no header can carry: it is most likely another site's.
    return [cookie for cookie in cookies if cookie.pair and not CONTROL.search(cookie.pair)], storage


def _netscape(lines: Iterable[tuple[int, str]], path: Path) -> list[Cookie]:
    found: list[Cookie] = []
    unread: list[int] = []
    for number, line in lines:
        line, marks = re.subn(r'(?i)^(\s*"?)#HttpOnly_', r"\1", line)
        if line.lstrip(' \t"').startswith("#") or not line.strip(' \t,;"'):
            continue
        if cookie := _cookie_row(line):
            found.append(cookie._replace(http_only=bool(marks)))
        else:
            unread.append(number)
            # Only a title or a header row may come before the cookies.
            if found or re.search(r"(?i)\b(?:true|false)\b", line):
                raise UsageError(f"{path}, line {number}: expected {_FIELDS}, with tabs between.")
    if not found:
        where = f", line {unread[0]}" if unread else ""
        raise UsageError(f"{path}{where}: no cookies in Netscape format. Export a cookies.txt from the browser.")
    return found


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
