"""Guesses the role of an element, such as navigation, from its tag, its ARIA role and the words in its class and id.

A role is only a hint: `class="has-sidebar"` may wrap a whole page. It is never enough to drop anything.
"""

import re
from collections.abc import Mapping
from enum import IntEnum, auto
from functools import lru_cache


class Role(IntEnum):
    NONE = 0
    MAIN = auto()  # The page's main landmark.
    BODY = auto()  # The body of an article.
    CHROME = auto()  # The site around the content, beyond doubt: navigation, footers, dialogs.
    EXTRA = auto()  # Probably beside the content: sidebars, adverts, buttons for sharing.
    DETAIL = auto()  # About the content: bylines, dates, captions.
    COMMENTS = auto()
    SIGNATURE = auto()  # Under a forum post; elsewhere it is a function's.
    HIDDEN = auto()


def _each(role: Role, words: str) -> dict[str, Role]:
    return dict.fromkeys(words.split(), role)


BY_TAG = {
    "main": Role.MAIN,
    "noscript": Role.HIDDEN,
    **_each(Role.CHROME, "nav footer dialog"),
    **_each(Role.EXTRA, "aside button label"),
    **_each(Role.DETAIL, "figcaption header time"),
}
BY_ARIA_ROLE = {
    "main": Role.MAIN,
    **_each(Role.CHROME, "navigation banner contentinfo dialog alertdialog menu menubar search toolbar"),
    "complementary": Role.EXTRA,
    **_each(Role.NONE, "note doc-footnote doc-endnotes heading tabpanel"),
}
BY_WORD = {
    **_each(Role.CHROME, "cookie consent gdpr privacy breadcrumb navheader navfooter"),
    **_each(Role.EXTRA, "nav navbar navigation menu megamenu dropdown pagination pager toolbar"),
    **_each(Role.EXTRA, "footer masthead sidebar rail drawer skip modal popup popover tooltip"),
    **_each(Role.EXTRA, "share sharing social newsletter subscribe subscription signup login"),
    **_each(Role.EXTRA, "ad advert advertisement advertising sponsor sponsored promo"),
    **_each(Role.EXTRA, "related similar recommended recommendation popular trending upsell tags cta"),
    **_each(Role.EXTRA, "form badge disclaimer copyright filter facet cart minicart nocontent noprint"),
    **_each(Role.DETAIL, "byline author bio meta date dateline timestamp caption credit gallery slideshow"),
    **_each(Role.COMMENTS, "comment disqus review"),
    "signature": Role.SIGNATURE,
}
BY_WORD |= {f"{word}s": role for word, role in BY_WORD.items()}
HIDING_CLASSES = frozenset(
    {"hidden", "hide", "d-none", "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text"}
)
ANCHOR_TAGS = frozenset({"a", "section", "dt", "h1", "h2", "h3", "h4", "h5", "h6"})
CACHED_NAMES = 4096

NAME_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
# Names that describe a state, a topic or a style rule, not the element: "has-sidebar", "tag-social", "md:pt-nav".
_NOT_A_NAME = re.compile(r"(?:^|[-_])(?:has|with|without|no|is|not)[-_]|^(?:tag|category)-|[:\[]")
_BODY_NAME = re.compile(r"(?:article|entry|post|story)[-_]*(?:body|content|text)$")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[-:](?:block|flex|grid|inline|table)")  # As in "hidden md:block".
_NOTE_NAME = re.compile(r"note|admonition|warning|caution|\btip\b")
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)


def role_of(tag: str, attributes: Mapping[str, str | None]) -> Role:
    get = attributes.get
    if "role" in attributes and (stated := BY_ARIA_ROLE.get(get("role") or "")) is not None:
        return stated
    if "hidden" in attributes or ("style" in attributes and _HIDING_STYLE.search(get("style") or "")):
        return Role.HIDDEN
    if get("itemprop") == "articleBody":
        return Role.BODY
    if tag in BY_TAG and not (tag == "aside" and _NOTE_NAME.search(get("class") or "")):
        return BY_TAG[tag]
    return role_by_names(tag, get("class") or "", get("id") or "")


def role_by_names(tag: str, classes: str, identifier: str) -> Role:
    role = _role_by_class(classes)
    if role or not identifier:
        return role
    # An id that is there to be linked to names a subject, not a part of the page: "cookie-objects", "SQL-COMMENT".
    is_anchor = identifier.isupper() or tag in ANCHOR_TAGS or classes == "section"
    return role if is_anchor else _role_by_name(identifier)


@lru_cache(maxsize=CACHED_NAMES)
def _role_by_class(classes: str) -> Role:
    names = classes.split()
    if not HIDING_CLASSES.isdisjoint(names) and not _SHOWN_WHEN_WIDE.search(classes):
        return Role.HIDDEN
    return next(filter(None, map(_role_by_name, names)), Role.NONE)


@lru_cache(maxsize=CACHED_NAMES)
def _role_by_name(name: str) -> Role:
    for word in NAME_WORD.findall(name):
        if role := BY_WORD.get(word.lower()):
            return Role.NONE if _NOT_A_NAME.search(name) else role
    return Role.BODY if _BODY_NAME.search(name.lower()) else Role.NONE
