"""Recognise bot challenges and login walls, which stand in front of a page and are not its content."""

import re

from salticid.model.page import Page
from salticid.web import urls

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
_ACTIVE = re.compile(rb"<(?:script|iframe|form)")  # A challenge needs one of these to be answered with.
_CAPTCHA = re.compile(rb"captcha|turnstile|challenge", re.IGNORECASE)
_LOGIN = re.compile(
    r"\b(?:log|sign)[ _-]?(?:in|on)\b|\bauth(?:enticat\w+)?\b|\bsso\b|anmeld|connexion|iniciar[ _-]sesi|accedi|inloggen"
    r"|logowanie|zaloguj|entrar|вход|войти|登录|登入|ログイン|로그인",
    re.IGNORECASE,
)


def is_challenge(page: Page) -> bool:
    if page.status == 200 and (len(page.links) > _MOST_LINKS or not _ACTIVE.search(page.body)):
        return False
    titled = _CHALLENGE_TITLE.search(page.title) is not None
    marked = any(marker in page.body for marker in _CHALLENGE_MARKERS)
    if not (titled or marked or page.status == 403) or page.text_length > _LONGEST_WALL:
        return False
    return marked or bool(_CAPTCHA.search(page.body)) or (titled and (page.status != 200 or b"<script" in page.body))


def is_login_wall(page: Page) -> bool:
    """A login form in place of another page. The login page, asked for by its own name, is just a page."""
    if len(page.body) > _LARGEST_LOGIN and not _LOGIN.search(page.title):
        return False
    if not _PASSWORD_FIELD.search(page.body) or not page.tree.css_first('input[type="password" i]'):
        return False
    if is_login_url(page.url):
        return page.visit.hops > 0 and page.text_length <= _LONGEST_WALL
    heading = page.tree.css_first("h1")
    return (
        bool(_LOGIN.search(f"{page.title} {heading.text() if heading else ''}")) and page.text_length <= _LONGEST_WALL
    )


def is_login_url(url: str) -> bool:
    return _LOGIN.search(urls.target(url)) is not None
