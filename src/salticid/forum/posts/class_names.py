"""What an element's class, id and microdata say about its part in a post.

Markup is named in English whatever the page's language. These are hints: posts are found by repetition without them.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from salticid.extract.layout import Attributes
from salticid.extract.roles import CACHED_NAMES, NAME_WORD, Role, role_of

MAX_CLASSES = 6
MAX_LENGTH = 300


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


POST = _words("post posting message msg comment reply answer question email mail postbit response issue ticket topic")
REPLY = _words("comment reply answer response")
BODY = _words("body content text message msg entry copy description prose markdown markup cooked richtext")
SURELY_AUTHOR = _words("author autor auteur autore username poster creator nick nickname pseudo sender reporter")
AUTHOR = SURELY_AUTHOR | _words("user member name byline by from owner fn")
NOT_AUTHOR = _words(
    "title rank status role group posts count stats statistics date time joined location badge reputation avatar "
    "flair score mention edit edited editor like likes reactions thanks "
    "forum topic thread board subject tag category file online level"
)
TIME = _words("date time datetime timestamp posted published created age ago timeago when")
NOT_POSTING_TIME = _words(
    "joined join registered registration since edit edited editor modified lastedit seen last visit birthday"
)
SIGNATURE = _words("signature sig sign signatures signatur")
CONTROLS = _words(
    "button buttons btn actions toolbar controls dropdown menu share sharing likes reactions vote votes voting "
    "thanks edited lastedit modified expand toggle switch footer tags taglist permalink ad ads advert"
)
BUTTON_BARS = _words("buttons actions toolbar controls")
DIALOG = _words("dialog modal popup")
ACTIONS = _words("edit delete flag report vote upvote like share menu")
ASIDE = _words("sidebar related similar recommended trending widget modal popular suggested latest recent")
STATE_WORDS = _words("has with without no is not")  # As in "with-sidebar".
REVIEW = _words("review reviews rating stars testimonial testimonials")

_QUOTE = re.compile(r"quot(?:e(?!s)|ation)|zitat")
_NOT_QUOTE = re.compile(r"select|multi|button|btn|link|^js|has|able|(?:un|no|not)-?quot")
# Class names that are written as one word, such as "postbody" and "commtext".
_COMPOUND = re.compile(
    r"^(post|msg|message|comment|comm|user|author|reply|last)(body|content|text|name|date|time|info)$"
)
_PREFIXED_HIDDEN = re.compile(r"(?<![\w:-])(?!xs|sm|md|lg|xl)[a-z]{1,3}-hidden(?![\w-])")  # As in "is-hidden".
_SERIAL = re.compile(r"[0-9a-f]{8,}|[A-Z0-9]{16,}|\d+")
_STATE = re.compile(r"odd|even|alt|first|last|clear|clearfix|new|unread|active|selected|bg0?|row0|(?:is|has)-.*")


class Name(NamedTuple):
    kind: str  # What the elements in one place of a template share: "div.post".
    labels: tuple[str, ...]  # Each thing that it may share with them: ".post", "#post0", "@text".
    words: frozenset[str]
    is_quote: bool
    is_aside: bool
    body_claim: int  # 2 for "post-body", 1 for "content", else 0.

    @property
    def is_body(self) -> bool:
        """Whether its class or id plainly says that it is the body of a post."""
        return self.body_claim == 2


def name_of(tag: str, attributes: Attributes) -> Name:
    if not attributes:
        return _name(tag, "", "", "")
    get = attributes.get
    identifier = get("id")
    classes = get("class") or get("data-testid") or get("data-role") or ""
    return _name(tag, classes[:MAX_LENGTH], pattern_of(identifier) if identifier else "", get("itemprop") or "")


def is_hidden(tag: str, attributes: Attributes) -> bool:
    return role_of(tag, attributes) is Role.HIDDEN or _PREFIXED_HIDDEN.search(attributes.get("class") or "") is not None


def pattern_of(identifier: str) -> str:
    """An id with its serial number replaced by 0, so that all posts' ids give one pattern."""
    return _SERIAL.sub("0", identifier[:MAX_LENGTH])


@lru_cache(maxsize=CACHED_NAMES)
def _name(tag: str, classes: str, identifier: str, item: str) -> Name:
    # Rules of utility style sheets, as in "md:text-sm", name nothing.
    named = [name for name in classes.split() if ":" not in name and "[" not in name]
    lasting = [name for name in map(pattern_of, named) if not _STATE.fullmatch(name)][:MAX_CLASSES]
    labels = [f".{name}" for name in lasting]
    labels += [sign + name for sign, name in (("#", identifier), ("@", item)) if name]
    parts = [_split(name) for name in (*named, identifier, item, tag if "-" in tag[1:] else "")]
    claim = 2 if item in ("text", "articleBody", "commentText") else max(map(_body_claim, parts))
    quoting = (name for name in map(str.lower, named) if _QUOTE.search(name) and not _NOT_QUOTE.search(name))
    is_quote = tag not in ("a", "button", "body") and claim < 2 and any(quoting)
    words = frozenset(word for part in parts for word in part)
    is_aside = tag in ("aside", "nav", "footer") or any(
        ASIDE.intersection(part) and STATE_WORDS.isdisjoint(part) for part in parts
    )
    kind = tag + "".join(labels[:1])
    return Name(kind, tuple(dict.fromkeys(labels)), words, is_quote, is_aside, 0 if is_quote else claim)


def _split(name: str) -> list[str]:
    words = (word.lower().rstrip("0123456789") for word in NAME_WORD.findall(name))
    return [part for word in words for part in _COMPOUND.sub(r"\1 \2", word).split()]


def _body_claim(words: list[str]) -> int:
    if not words or words[-1] not in BODY:
        return 0
    return 1 if POST.isdisjoint(words[:-1]) else 2
