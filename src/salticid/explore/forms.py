"""What to type into a field that the user has said nothing about."""

import re
from collections import Counter
from collections.abc import Iterable

_BY_TYPE = {
    "email": "visitor@example.org",
    "url": "https://example.org/",
    "tel": "2025550123",
    "number": "1",
    "date": "2024-01-15",
    "datetime-local": "2024-01-15T12:00",
    "month": "2024-01",
    "week": "2024-W03",
    "time": "12:00",
}
_BY_NAME = {
    r"e-?mail": _BY_TYPE["email"],
    r"\burl\b|website": _BY_TYPE["url"],
    r"phone|\btel\b": _BY_TYPE["tel"],
    r"zip|post(?:al)?.?code": "10001",
    r"\byear\b": "2024",
    r"\bdate\b": _BY_TYPE["date"],
    r"\bage\b": "30",
    r"quantity|\bqty\b|amount|\bcount\b|number|\bpage\b|\bid\b": "1",
    r"city|town": "London",
}
_SEARCH = re.compile(r"search|filter|find|query|keyword|such|recherch|busca|\bq\b")
_WORD = re.compile(r"[^\W\d_]{4,20}")
_ANYTHING = "sample"


def value_for(kind: str, about: str, example: str, keyword: str) -> str:
    """`about` has the field's name and label, and `keyword` is a word that a search is likely to find."""
    if example or kind in _BY_TYPE:
        return example or _BY_TYPE[kind]
    if kind == "search" or _SEARCH.search(about):
        return keyword
    return next((value for pattern, value in _BY_NAME.items() if re.search(pattern, about.lower())), _ANYTHING)


def keyword_of(lines: Iterable[str]) -> str:
    words = Counter(word.lower() for line in lines for word in _WORD.findall(line))
    return max(words, key=lambda word: words[word] * len(word), default=_ANYTHING)
