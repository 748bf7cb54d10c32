"""The `Referer` that a browser sends, by the W3C's Referrer Policy. None ever goes from HTTPS to HTTP."""

from collections.abc import Iterable, Mapping, Sequence

from salticid.web import urls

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


def referrer(source: str, target: str, policy: str = DEFAULT) -> str | None:
    """What a request for `target` says of `source`."""
    if source.startswith("https:") and not target.startswith("https:"):
        return None
    home = urls.origin(source)
    extent = _POLICIES[policy][home != urls.origin(target)]
    if extent == _NOTHING:
        return None
    return urls.without_route(source) if extent == _ALL and len(source) <= _LONGEST else home + "/"


def declared(of_page: Sequence[str], of_links: Mapping[str, str]) -> dict[str, str]:
    """The policy of each link that has its own, and under "" the page's, from its header and then its `<meta>`s."""
    found = {url: _last_known([policy]) for url, policy in of_links.items()}
    found[""] = _last_known(",".join(of_page).split(","))
    return {url: policy for url, policy in found.items() if policy and (url or policy != DEFAULT)}


def _last_known(names: Iterable[str]) -> str:
    return ["", *(name for name in (name.strip().lower() for name in names) if name in _POLICIES)][-1]
