"""Which headers may hold a secret, and so are kept out of the archive of a crawl that signs in."""

import re

# Standard headers that describe a request or a body, and say nothing of who is asking.
_REQUEST = frozenset(
    """accept accept-charset accept-encoding accept-language cache-control connection content-type dnt from host
    if-modified-since if-none-match origin pragma range referer user-agent x-requested-with""".split()
)
_RESPONSE = frozenset(
    """accept-ranges age allow alt-svc cache-control cf-mitigated connection date etag expires keep-alive last-modified
    link location memento-datetime permissions-policy pragma referrer-policy refresh retry-after server
    strict-transport-security transfer-encoding vary via x-amzn-waf-action x-robots-tag""".split()
)
_RESPONSE_FAMILIES = ("content-", "access-control-", "cross-origin-", "x-content-", "x-frame-")
_SECRET_NAME = re.compile(
    r"auth|token|sess|secret|key|[cx]srf|jwt|cookie|credential|pass|pwd|nonce|signature|ticket|sid"
)
_LONG_WORD = re.compile(r"[^\s,;]{12}")


def is_plain_request_header(name: str) -> bool:
    return name.lower() in _REQUEST


def is_secret_name(name: str) -> bool:
    """Of a header, or of a field in a request's body."""
    return bool(_SECRET_NAME.search(name.lower()))


def is_plain_response_header(name: str, value: str) -> bool:
    """A site may put a token in any header of its own, so such a header is plain only if it is too short for one."""
    name = name.lower()
    if name in _RESPONSE or name.startswith(_RESPONSE_FAMILIES):
        return True
    return not is_secret_name(name) and not _LONG_WORD.search(value)
