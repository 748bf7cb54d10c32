"""Reads Playwright's storage state, and the JSON lists of cookies that it and browsers' extensions write."""

import json
import math
from pathlib import Path
from typing import Any

from salticid.errors import UsageError
from salticid.web import urls
from salticid.web.cookies import Cookie, may_share

Storage = dict[str, dict[str, str]]  # The items of `localStorage`, by origin.


def parse(text: str, path: Path) -> tuple[list[Cookie], Storage]:
    try:
        state = json.loads(text)
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}, line {error.lineno}: this is not valid JSON ({error.msg.lower()}).") from None
    except (ValueError, RecursionError):
        raise UsageError(f"{path} is not valid JSON.") from None
    state = {"cookies": state} if isinstance(state, list) else state
    where = "the top"
    try:
        cookies, storage = [], Storage()
        for number, entry in enumerate(state.get("cookies") or (), 1):
            where = f"cookie {number}"
            cookies.append(_cookie(entry))
        for number, entry in enumerate(state.get("origins") or (), 1):
            where = f"origin {number}"
            items = {_text(item["name"]): _text(item["value"]) for item in entry.get("localStorage") or ()}
            if (url := urls.resolve(entry["origin"].strip())) and items:
                storage[urls.origin(url)] = items
    except (KeyError, TypeError, AttributeError, ValueError, OverflowError) as error:
        problem = f"it has no {error}" if isinstance(error, KeyError) else "a value is of the wrong kind"
        expected = "Playwright's storage state, or cookies in Netscape format"
        raise UsageError(f"{path}, {where}: {problem}. Expected {expected}.") from None
    return cookies, storage


def _cookie(entry: dict[str, Any]) -> Cookie:
    domain = entry["domain"].strip()
    url = urls.resolve(f"http://{domain.lstrip('.')}/") or urls.resolve(f"http://[{domain}]/")
    host = urls.hostname(url) if url else ""
    expires = float(entry.get("expires") or entry.get("expirationDate") or entry.get("expiry") or 0)
    return Cookie(
        host,
        domain.startswith(".") and may_share(host),
        (entry.get("path") or "/").strip(),
        _switch(entry.get("secure")),
        _text(entry["name"]).strip(),
        _text(entry["value"]).strip(),
        _switch(entry.get("httpOnly")),
        expires if 0 < expires < math.inf else None,
    )


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise TypeError
    return str(value).encode().decode()  # A lone surrogate is a ValueError.


def _switch(value: object) -> bool:
    return ["false", "none", "0", "true", "1"].index(str(value).lower()) > 2
