"""Recognise bot challenges and login walls, which stand in front of a page and are not its content."""

import re

from salticid.web import urls
from salticid.web.html import Html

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
_CAPTCHA = re.compile(rb"captcha|turnstile|challenge", re.IGNORECASE)
_LOGIN = re.compile(
    r"\b(?:log|sign)[ _-]?(?:in|on)\b|\bauth(?:enticat\w+)?\b|\bsso\b|anmeld|connexion|iniciar[ _-]sesi|accedi|inloggen"
    r"|logowanie|zaloguj|entrar|вход|войти|登录|登入|ログイン|로그인",
    re.IGNORECASE,
)


def is_challenge(html: Html, body: bytes, status: int) -> bool:
    if status == 200 and html.link_count > _MOST_LINKS:
        return False
    titled = _CHALLENGE_TITLE.search(html.first_text("title")) is not None
    if not (titled or status == 403 or any(marker in body for marker in _CHALLENGE_MARKERS)) or not _is_short(html):
        return False
    asks = _CAPTCHA.search(body) is not None
    if titled:
        return asks or status != 200 or b"<script" in body
    return asks or any(marker in body for marker in _CHALLENGE_MARKERS)


def is_login_wall(html: Html, body: bytes, url: str, redirected: bool) -> bool:
    """A login form in place of another page. The login page, asked for by its own name, is just a page."""
    if b"assword" not in body and b"ASSWORD" not in body:
        return False
    if _LOGIN.search(urls.target(url)):
        named = redirected
    else:
        named = _LOGIN.search(f"{html.first_text('title')} {html.first_text('h1')}") is not None
    return named and html.tree.css_first('input[type="password" i]') is not None and _is_short(html)


def _is_short(html: Html) -> bool:
    text = html.visible_text
    if len(text) > 8 * _LONGEST_WALL:
        return False
    return len(text) - text.count(" ") - text.count("\n") - text.count("\0") < _LONGEST_WALL
