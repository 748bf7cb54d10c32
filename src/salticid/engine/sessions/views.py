"""What a response shows a visitor, as a set of features that can be compared with another visitor's."""

import re

from salticid.engine import response_errors
from salticid.errors import FetchError
from salticid.model.page import Page
from salticid.web import urls
from salticid.web.actions import commands
from salticid.web.actions.commands import Effect

View = frozenset[tuple[str | int, str]]  # Each feature is a kind, or a place on the page, and a value.

SIGN_OUT = "sign-out"
_LONGEST_CONTROL = 40  # Characters.
_MUCH_MORE = 1.6  # Times as many bytes of text. A translation seldom has so many.
_LANGUAGE = re.compile(rb"""<html[^<>]*?\slang=["']?([\w-]+)""", re.IGNORECASE)
_ASKS_FOR_COOKIES = re.compile(r"cookie|consent|session|accept|agree|confirm|\bage\b|\b(?:18|21)\b", re.IGNORECASE)
_LONGEST_NOTICE = 1500  # Characters.


def is_html(page: Page) -> bool:
    """Whether it is a whole page that can be read."""
    try:
        return page.status == 200 and not page.capture.error and bool(page.markup) and page.tree is not None
    except FetchError:
        return False


def language(page: Page) -> str:
    try:
        declared = _LANGUAGE.search(page.markup or b"", 0, 4096)
    except FetchError:
        declared = None
    return (declared[1].decode() if declared else page.capture.header("content-language")).lower()


def access(page: Page) -> View:
    """The features that noise does not touch: whether the page is given, and whether it offers to sign in or out."""
    found = {("status", f"{page.status} {urls.path(page.redirect) if page.redirect else ''}")}
    if is_html(page):
        found |= {("password", "")} if page.has_password_field else set()
        for control in page.tree.css("a[href], button, input[type=submit]"):
            label = " ".join((control.text() or control.attributes.get("value") or "").split())
            if len(label) <= _LONGEST_CONTROL and Effect.LOG_OUT in _effects(label or control.attributes.get("href")):
                found.add((SIGN_OUT, label))
    return frozenset(found)


def offers_sign_out(page: Page) -> bool:
    return any(kind == SIGN_OUT for kind, _ in access(page))


def _effects(text: str | None) -> set[Effect]:
    return commands.effects(text or "")


def whole(page: Page) -> View:
    """Also its text, and what gives it its looks."""
    if not is_html(page):
        return access(page)
    roots = (node.attributes for node in page.tree.css("html, body"))
    styles = (link.attributes.get("href") or "" for link in page.tree.css("link[rel~=stylesheet]"))
    looks = {("root", repr([sorted(root.items()) for root in roots])), ("styles", " ".join(styles))}
    return access(page) | looks | {(piece.place, piece.text) for piece in page.pieces if not piece.is_address}


def is_refusal(page: Page) -> bool:
    """A redirect counts, since it may lead to a gate."""
    if page.redirect or page.status // 100 == 4:
        return page.status != 429
    return is_html(page) and (response_errors.is_login_wall(page) or response_errors.is_challenge(page))


def is_notice(page: Page) -> bool:
    """Whether it may be a request to accept cookies or terms, in place of the page."""
    return is_html(page) and page.text_length < _LONGEST_NOTICE and bool(_ASKS_FOR_COOKIES.search(page.visible_text))


def opens(closed: Page, other: Page, is_repeated: bool = False) -> bool:
    """Whether `other` has content that `closed` keeps back, and is not the same content in another guise.

    `is_repeated` says that `closed` is also what another URL gave.
    """
    if other.status != 200 or other.capture.error or is_refusal(other):
        return False
    if not is_html(closed) or not is_html(other) or is_refusal(closed):
        return is_refusal(closed) or is_html(closed)
    if language(closed) and language(other) and language(closed) != language(other):
        return False
    if is_repeated and closed.visible_text != other.visible_text:
        return True
    return (is_notice(closed) and not is_notice(other)) or _size(other) > _MUCH_MORE * _size(closed)


def _size(page: Page) -> int:
    return len("".join(page.visible_text.replace("\0", " ").split()).encode(errors="replace"))
