"""What is wrong with a response, if anything, and whether asking again could help."""

from salticid.engine import walls
from salticid.errors import FetchError
from salticid.model.page import Page
from salticid.model.visit import Kind

HOST_REFUSALS = frozenset({"http-429", "http-503", "connect", "dns", "proxy"})  # About the host, not one URL.
_PASSING = HOST_REFUSALS | {"timeout", "disconnect", "bad-response", "http-408", "http-500", "http-502", "http-504"}
_PASSING |= {f"http-{status}" for status in range(520, 525)}  # A CDN cannot reach the site behind it.
# Not worth a retry within seconds, but someone may have mended them by the next run.
_FIXABLE = _PASSING | {"certificate", "tls", "challenge", "login", "internal", "http-403", "http-407"}


def diagnose(page: Page, accept_partial: bool = False) -> FetchError | None:
    error = page.capture.error
    if error and not (accept_partial and error.reason == "disconnect" and page.capture.body):
        return error
    try:
        return _wall(page) or _bad_status(page)
    except FetchError as refusal:
        return _bad_status(page) or refusal
    except Exception as fault:
        return FetchError("internal", repr(fault))


def _wall(page: Page) -> FetchError | None:
    capture, status = page.capture, page.status
    if capture.values("cf-mitigated") or capture.values("x-amzn-waf-action"):
        return FetchError("challenge", f"a bot challenge (HTTP {status})")
    if status == 401:
        return FetchError("login", "a login wall (HTTP 401)")
    if (status // 100 == 2 or status in (403, 429, 503)) and page.markup:
        if walls.is_challenge(page):
            return FetchError("challenge", f"a bot challenge (HTTP {status})")
        if page.visit.kind is Kind.PAGE and walls.is_login_wall(page):
            return FetchError("login", "a login form in place of the page")
    return None


def _bad_status(page: Page) -> FetchError | None:
    status = page.status
    if page.redirect or (status // 100 == 2 and status not in (204, 205)):
        return None
    if status in (301, 302, 303, 307, 308):
        return FetchError("bad-redirect", f"HTTP {status} to {page.capture.header('location')[:100]!r}")
    return FetchError(f"http-{status}", f"HTTP {status}")


def deserves_retry(fault: FetchError, page: Page, attempts: int) -> bool:
    retries = page.settings.retries
    if page.visit.kind in (Kind.PROBE, Kind.TABLE) and fault.reason not in HOST_REFUSALS:
        return False  # An error is an answer too.
    if fault.reason in ("timeout", "dns", "bad-response"):
        # A third try would tell nothing more. A body that was still dripping would only drip again.
        retries = 0 if page.status else min(retries, 1)
    return fault.reason in _PASSING and attempts < retries


def may_be_fixed(fault: FetchError) -> bool:
    return fault.reason in _FIXABLE
