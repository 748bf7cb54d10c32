"""Session ids and tracking tags in URLs, by their well-known names."""

import re

ALWAYS_IDLE = re.compile(
    r"utm_\w+|(?:fb|g|d|ms|y|tw|tt)clk?id|mc_[ce]id|_ga|_gl|_hs(?:enc|mi)|igshid"
    r"|(?:php|j|asp)sess(?:ion)?id\w*|cfid|cftoken|oscsid|zenid",
    re.IGNORECASE,
)
# These names may also mean a story or a section, so the value must look the part too.
LIKELY_SESSION = re.compile(
    r"(?:s|sid|sess|session|sess(?:ion)?[_-]?id)=(?=.*\d)(?=.*[a-z])[a-z0-9]{24,}", re.IGNORECASE
)
SESSION_IN_PATH = re.compile(r";(?:j|php)?sess(?:ion)?id=[^/;?]*|;sid=\w{16,}|/\(S\(\w+\)\)", re.IGNORECASE)


def without_tags(url: str) -> str:
    """The URL without the session ids and tracking tags that have well-known names."""
    address, _, query = url.partition("?")
    pairs = filter(None, query.split("&"))
    kept = [pair for pair in pairs if not _is_well_known(pair)]
    return SESSION_IN_PATH.sub("", address) + (f"?{'&'.join(kept)}" if kept else "")


def _is_well_known(pair: str) -> bool:
    return bool(ALWAYS_IDLE.fullmatch(pair.partition("=")[0]) or LIKELY_SESSION.fullmatch(pair))
