"""What is wrong with a response, and whether to retry. Bot challenges and login walls count as errors."""

import re

from salticid.errors import FetchError
from salticid.model.page import Page
from salticid.model.visit import Kind
from salticid.web import urls
from salticid.web.login_forms import LOGIN

HOST_REFUSALS = frozenset({"http-429", "http-503", "connect", "dns", "proxy"})  # About the host, not one URL.
_PASSING = HOST_REFUSALS | {"timeout", "disconnect", "bad-response", "http-408", "http-500", "http-502", "http-504"}
_PASSING |= {f"http-{status}" for status in range(520, 525)}  # A CDN cannot reach the site behind it.
# Not worth a retry within seconds, but someone may have mended them by the next run.
_FIXABLE = _PASSING | {"certificate", "tls", "challenge", "login", "unavailable", "internal", "http-403", "http-407"}
UNAVAILABLE = FetchError("unavailable", "a notice, a login form or an error stands in for the page")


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
        if is_challenge(page):
            return FetchError("challenge", f"a bot challenge (HTTP {status})")
        if page.visit.kind is Kind.PAGE and is_login_wall(page):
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


_LONGEST_WALL = 1500  # Characters of visible text. A page that says more has content of its own.
_MOST_LINKS = 8  # On a challenge, which has none of the site's navigation.
_CHALLENGE_TITLE = re.compile(
    r"just a moment|attention required|checking (?:your browser|if the site)|ddos-guard|pardon our interruption"
    r"|(?:are you|you'?re|you are) (?:not )?(?:a )?(?:ro)?bot\b"
    r"|(?:verify(?:ing)? (?:that )?you are|are you) (?:a )?human"
    r"|human verification|robot check|security check(?:point)?$|^captcha$|access to this page has been denied",
    re.IGNORECASE,
)
_CHALLENGE_MARKERS = (
    *(b"_cf_chl_opt", b"cf-browser-verification", b"captcha-delivery.com", b"px-captcha", b"anubis_challenge"),
    *(b"awsWafCookieDomainList", b"Incapsula incident", b".well-known/sgcaptcha"),
)
_LARGEST_LOGIN = 30_000  # Bytes. A larger page is searched for a form only if its title suggests one.
_PASSWORD_FIELD = re.compile(rb"""assword(?:["'>]|\s+\w+=)""")
_ACTIVE = ("script", "iframe", "form")  # A challenge needs one of these to be answered with.
_CAPTCHA = re.compile(rb"captcha|turnstile|challenge", re.IGNORECASE)


def is_challenge(page: Page) -> bool:
    if page.status == 200 and (len(page.links) > _MOST_LINKS or not page.outline.has_any(*_ACTIVE)):
        return False
    titled = _CHALLENGE_TITLE.search(page.title) is not None
    marked = any(marker in page.body for marker in _CHALLENGE_MARKERS)
    if not (titled or marked or page.status == 403) or page.text_length > _LONGEST_WALL:
        return False
    return marked or bool(_CAPTCHA.search(page.body)) or (titled and (page.status != 200 or b"<script" in page.body))


def is_login_wall(page: Page) -> bool:
    """A login form in place of another page. The login page, asked for by its own name, is just a page."""
    if not page.outline.has_any("input") or (len(page.body) > _LARGEST_LOGIN and not LOGIN.search(page.title)):
        return False
    if not _PASSWORD_FIELD.search(page.body) or not page.has_password_field:
        return False
    if is_login_url(page.url):
        return page.visit.hops > 0 and page.text_length <= _LONGEST_WALL
    heading = page.tree.css_first("h1")
    return bool(LOGIN.search(f"{page.title} {heading.text() if heading else ''}")) and page.text_length <= _LONGEST_WALL


def is_login_url(url: str) -> bool:
    return LOGIN.search(urls.target(url)) is not None
