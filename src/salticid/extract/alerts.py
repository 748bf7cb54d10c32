"""Recognizes admonitions (notes, tips, warnings), and gives the type of GitHub alert for each.

It goes by names, which is safe because an alert only adds a frame to text that is kept.
"""

import re
from functools import lru_cache

from salticid.extract.layout import Box
from salticid.extract.roles import CACHED_NAMES, NAME_WORD

_MOST_PASSAGES = 30  # More is a page whose wrapper happens to have such a name.
_TAGS = frozenset({"aside", "blockquote", "div", "p", "section"})
_TYPES = {
    **dict.fromkeys(("note", "info", "information", "seealso", "secondary"), "NOTE"),
    **dict.fromkeys(("tip", "hint", "success"), "TIP"),
    "important": "IMPORTANT",
    **dict.fromkeys(("warning", "warn", "attention"), "WARNING"),
    **dict.fromkeys(("caution", "danger", "error"), "CAUTION"),
}
_ALONE = frozenset({"note", "tip", "hint", "important", "warning", "caution", "danger"})
_BOX_NAME = re.compile(r"admonition|alert|callout|custom-block|notice|aside|notecard|hint", re.IGNORECASE)
_PART_NAME = re.compile(r"title|heading|header|icon|content|body|label", re.IGNORECASE)


def alert_of(box: Box) -> str:
    """Empty if it is none."""
    if box.tag not in _TAGS or box.end - box.start > _MOST_PASSAGES:
        return ""
    return _by_class(box.element.attr("class") or "")


def is_title(text: str, alert: str) -> bool:
    """Whether a text only names the type, which the alert shows by itself."""
    return len(text) < 12 and text.upper().rstrip(": ") == alert


@lru_cache(maxsize=CACHED_NAMES)
def _by_class(classes: str) -> str:
    names = [name for name in classes.split() if not _PART_NAME.search(name)]
    if alone := next((name for name in names if name in _ALONE), None):
        return _TYPES[alone]
    if not (boxes := list(filter(_BOX_NAME.search, names))):
        return ""
    words = [*(word.lower() for name in boxes for word in reversed(NAME_WORD.findall(name))), *names]
    default = "NOTE" if "admonition" in names or "callout" in names else ""
    return next(filter(None, map(_TYPES.get, words)), default)
