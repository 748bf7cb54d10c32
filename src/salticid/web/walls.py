"""Recognise bot challenges and login walls, which stand in front of a page and are not its content."""

import re

from salticid.web import urls
from salticid.web.html import Html

_LONGEST_WALL = 1500  # Characters of visible text. A page that says more has content of its own.
_CHALLENGE_TITLE = re.compile(
    r"just a moment|attention required|checking (?:your browser|if the site)|ddos-guard|pardon our interruption"
    r"|(?:are you|you'?re|you are) (?:not )?(?:a )?(?:ro)?bot\b"
    r"|(?:verify(?:ing)? (?:that )?you are|are you) (?:a )?human"
    r"|human verification|robot check|security check(?:point)?$|^captcha$|access to this page has been denied",
    re.IGNORECASE,
)
_CHALLENGE_MARKUP = re.compile(
    rb"_cf_chl_opt|cf-browser-verification|captcha-delivery\.com|px-captcha|anubis_challenge|awsWafCookieDomainList"
    rb"|Incapsula incident|\.well-known/sgcaptcha"
)
_CAPTCHA = re.compile(rb"captcha|turnstile|challenge", re.IGNORECASE)
_LOGIN = re.compile(
    r"\b(?:log|sign)[ _-]?(?:in|on)\b|\bauth(?:enticat\w+)?\b|\bsso\b|anmeld|connexion|iniciar[ _-]sesi|accedi|inloggen"
    r"|logowanie|zaloguj|entrar|вход|войти|登录|登入|ログイン|로그인",
    re.IGNORECASE,
)


def is_challenge(html: Html, body: bytes, status: int) -> bool:
    if not _is_short(html):
        return False
    if _CHALLENGE_MARKUP.search(body):
        return True
    titled = _CHALLENGE_TITLE.search(html.first_text("title")) is not None
    asks = _CAPTCHA.search(body) is not None
    return (titled and (asks or status != 200 or b"<script" in body)) or (asks and status == 403)


def is_login_wall(html: Html, url: str, redirected: bool) -> bool:
    """A login form in place of another page. The login page, asked for by its own name, is just a page."""
    if not _is_short(html) or not html.tree.css_first('input[type="password" i]'):
        return False
    if _LOGIN.search(urls.target(url)):
        return redirected
    return any(_LOGIN.search(html.first_text(selector)) for selector in ("title", "h1"))


def _is_short(html: Html) -> bool:
    text = html.visible_text
    if len(text) > 8 * _LONGEST_WALL:
        return False
    return len(text) - text.count(" ") - text.count("\n") - text.count("\0") < _LONGEST_WALL
