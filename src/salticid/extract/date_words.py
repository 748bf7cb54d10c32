"""The words for dates in a page's languages, from the Unicode CLDR as Babel ships it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import product
from typing import Any

DAY = 86400
UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": DAY, "week": 7 * DAY, "month": 30 * DAY, "year": 365 * DAY}
CACHED_VOCABULARIES = 64
# Forums abbreviate in ways that the CLDR does not list.
INFORMAL_MONTHS = {"sept": 9}
INFORMAL_UNITS = {"secs": "second", "mins": "minute", "hrs": "hour", "wks": "week", "mos": "month", "yrs": "year"}

# Those that forum software is most often translated into.
COMMON_LANGUAGES = "de fr es pt it nl ru uk pl cs sk hu ro tr sv da nb fi el bg hr sr sl lt lv et ca id he ar".split()

_DATED_WORD = re.compile(r"\b(?:\d\d?\.? (?:de )?([^\W\d_]{3,})\.?,?(?: de)?|([^\W\d_]{3,})\.? \d\d?,) (?:19|20)\d\d\b")
_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_SPACED_LETTER = r"[^\W\d_\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]"  # Of a script that parts its words.
WORD_START, WORD_END = f"(?<!{_SPACED_LETTER})", f"(?!{_SPACED_LETTER})"
# A number, or the word for one: "an hour ago", "vor einer Stunde", "il y a un mois", "a few seconds ago".
_AMOUNT = r"(\d{1,3}(?:\.\d\d?)?|an?|one|a few|eine[mr]|une?|una|uma?|een|en|ett|bir)"


def folded(text: str) -> str:
    return " ".join(_MARKS.sub("", unicodedata.normalize("NFKC", text)).lower().replace("\u0307", "").split())


class Vocabulary:
    """The date words of some languages. Where two share a word, the first one's meaning holds."""

    def __init__(self, languages: Iterable[str]) -> None:
        self.months = dict(INFORMAL_MONTHS)
        self.weekdays: dict[str, int] = {}
        self.days_ago = {"just now": 0}
        self.periods = {"am": 0, "pm": 12, "a.m": 0, "p.m": 12, "a. m": 0, "p. m": 12}
        self.spans = {f"{{0}} {word} ago": UNITS[unit] for word, unit in INFORMAL_UNITS.items()}
        locales = list(_locales(languages))
        for locale in reversed(locales):
            self._learn(locale)
        self.day_first = not locales[0].date_formats["short"].pattern.startswith("M")
        self.month = _any_of(self.months)
        self.period = _any_of(self.periods)
        self.named_day = re.compile(f"{WORD_START}{_any_of([*self.days_ago, *self.weekdays])}{WORD_END}")
        self.span_forms = sorted(self.spans, key=len, reverse=True)
        self.span = re.compile(f"(?<![\\d.]){WORD_START}(?:{'|'.join(map(_span_pattern, self.span_forms))}){WORD_END}")

    def _learn(self, locale: Any) -> None:
        self.months |= _months(locale)
        for context in ("format", "stand-alone"):
            self.weekdays |= _inverted(locale.days[context]["wide"])
        for width in ("wide", "abbreviated"):
            periods = locale.day_periods["format"].get(width, {})
            self.periods |= _inverted({hours: periods[key] for key, hours in (("am", 0), ("pm", 12)) if key in periods})
        fields = locale._data["date_fields"]  # Babel writes relative times, and has no public way to list their forms.
        for unit, seconds in UNITS.items():
            for width in (unit, f"{unit}-short", f"{unit}-narrow"):
                forms = fields.get(width, {}).get("past", {}).values()
                self.spans |= {folded(form).rstrip("."): seconds for form in forms if not form.startswith(("-", "−"))}
        named = _inverted(fields["day"].get("relative", {}))
        self.days_ago |= {name: -int(offset) for name, offset in named.items() if int(offset) <= 0}


@lru_cache(maxsize=CACHED_VOCABULARIES)
def vocabulary_of(*languages: str) -> Vocabulary:
    """The date words of these languages and of English, since much software is only partly translated."""
    return Vocabulary(dict.fromkeys([*languages, "en"]))


def language_of_months(text: str, known: Vocabulary) -> str | None:
    """The language of the month names in a text that `known` lacks. It need not be that of the rest of the page."""
    words = {folded(after_day or before_day) for after_day, before_day in _DATED_WORD.findall(text)}
    if not (unknown := words - known.months.keys()):
        return None
    best = max(COMMON_LANGUAGES, key=lambda one: [len(some & _months_in(one).keys()) for some in (unknown, words)])
    return None if unknown.isdisjoint(_months_in(best)) else best


@cache
def _months_in(language: str) -> dict[str, int]:
    return _months(next(_locales([language])))


def _months(locale: Any) -> dict[str, int]:
    months: dict[str, int] = {}
    for context, width in product(("format", "stand-alone"), ("wide", "abbreviated")):
        names = _inverted(locale.months[context][width])
        months |= {name: month for name, month in names.items() if not name[0].isdigit()}
        months |= {name[:3]: month for name, month in names.items() if _is_told_by_start(name, names)}
    return months


def _locales(languages: Iterable[str]) -> Iterator[Any]:
    from babel import Locale, UnknownLocaleError  # Most crawls never read a post.

    for language in languages:
        for name in dict.fromkeys([language, language.partition("-")[0]]):
            try:
                yield Locale.parse(name, sep="-")
                break
            except (UnknownLocaleError, ValueError):
                continue


def _inverted(names: Mapping[Any, str]) -> dict[str, Any]:
    return {folded(name).rstrip("."): meaning for meaning, name in names.items()}


def _is_told_by_start(name: str, months: Mapping[str, int]) -> bool:
    return name[:3].isalpha() and sum(other.startswith(name[:3]) for other in months) == 1


def _any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"


def _span_pattern(form: str) -> str:
    """A regex for a form such as "{0} days ago", with one group for the amount. Forms for one or two may lack it."""
    before, slot, after = form.partition("{0}")
    words = (re.escape(part.strip()).replace(r"\.", r"\.?") for part in (before, after))
    return (f" ?{_AMOUNT} ?" if slot else "()").join(words).removeprefix(" ?")
