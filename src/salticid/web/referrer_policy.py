"""The `Referer` that a browser sends, by the W3C's Referrer Policy. None ever goes from HTTPS to HTTP."""

import re
from collections.abc import Callable, Iterable

from salticid.web import tree, urls

DEFAULT = "strict-origin-when-cross-origin"
_ALL, _ORIGIN, _NOTHING = range(3)
# What each sends to the page's own origin, and to others.
_POLICIES = {
    DEFAULT: (_ALL, _ORIGIN),
    "origin-when-cross-origin": (_ALL, _ORIGIN),
    "same-origin": (_ALL, _NOTHING),
    **dict.fromkeys(("origin", "strict-origin"), (_ORIGIN, _ORIGIN)),
    **dict.fromkeys(("no-referrer", "never"), (_NOTHING, _NOTHING)),
    **dict.fromkeys(("unsafe-url", "no-referrer-when-downgrade", "always"), (_ALL, _ALL)),
}
_LONGEST = 4096
_MENTION = re.compile(rb"referrer[^<>]{0,2000}>")
_SPELLINGS = (b"referrer", b"Referrer", b"REFERRER")


def referrer(source: str, target: str, policy: str = DEFAULT) -> str | None:
    """What a request for `target` says of `source`."""
    if source.startswith("https:") and not target.startswith("https:"):
        return None
    home = urls.origin(source)
    extent = _POLICIES[policy][home != urls.origin(target)]
    if extent == _NOTHING:
        return None
    return urls.without_route(source) if extent == _ALL and len(source) <= _LONGEST else home + "/"


def declared(header: str, markup: bytes, resolve: Callable[[str], str | None]) -> dict[str, str]:
    """The policy of each link that has its own, and under "" the page's, if it has one."""
    found = {"": _last_known(header.split(","))} if header else {}
    if any(spelling in markup for spelling in _SPELLINGS):
        starts = ((markup.rfind(b"<", 0, match.start()), match.end()) for match in _MENTION.finditer(markup.lower()))
        for tag in tree.Tree(b"".join(markup[start:end] for start, end in starts)).css("meta, [href], [src]"):
            given = {name: value or "" for name, value in tag.attributes.items()}
            if tag.tag == "meta" and given.get("name", "").lower() == "referrer":
                found[""] = _last_known([found.get("", ""), *given.get("content", "").split(",")])
            elif url := resolve(given.get("href") or given.get("src", "")):
                is_hidden = "noreferrer" in tree.relations(given.get("rel"))
                found[url] = "no-referrer" if is_hidden else _last_known([given.get("referrerpolicy", "")])
    return {url: policy for url, policy in found.items() if policy and (url or policy != DEFAULT)}


def _last_known(names: Iterable[str]) -> str:
    return ["", *(name for name in (name.strip().lower() for name in names) if name in _POLICIES)][-1]
