"""Whether a page is from a country: by its domain, its language, the addresses on it, and where its server is."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.languages import get_official_languages

from salticid.errors import UsageError
from salticid.extract.odds import chance
from salticid.focus.excerpt import Excerpt
from salticid.model.page import Page
from salticid.web import urls

_PRIOR = -2.5
# The log odds that each cue adds. Those of another country take them away.
_DOMAIN, _SERVER, _ADDRESS, _PHONE, _LOCALE, _OWN_LANGUAGE, _NAME, _SHARED_LANGUAGE = 5, 3.5, 4, 3.2, 3, 3, 1.6, 1
_SOLD_ABROAD = frozenset("ai am cc co eu fm gg io la ly me nu sh so to tv ws".split())
_OTHER_DOMAINS = {"uk": "GB", "gov": "US", "mil": "US", "edu": "US", "рф": "RU", "xn--p1ai": "RU", "xn--fiqs8s": "CN"}
_WIDESPREAD = frozenset("en es fr pt ar zh".split())
_DECLARED = re.compile(
    rb"""(?:<html\s[^<>]{0,300}?lang|og:locale["']\s+content)=["']?([a-z]{2,3}[-_][a-z]{2})\b""", re.IGNORECASE
)
_STATED = re.compile(rb"""(?:addressCountry["']|geo\.(?:region|country)["'])(?:\s*:|\s+content=)\s*["']([^"']{2,40})""")
_NUMBER = re.compile(r"\+\d[\d ()./\xa0-]{6,20}\d")
_LOCALE_IN_URL = re.compile(r"(?://|/)[a-z]{2}[-_]([a-z]{2})[/.]", re.IGNORECASE)
_MOST_NUMBERS = 20
_ENDS = 20_000  # Characters of a long page, at each end.


@cache
def _territories() -> dict[str, str]:
    return {code: name for code, name in Locale("en").territories.items() if code.isalpha() and code != "ZZ"}


def code_of(typed: str) -> str | None:
    """The ISO 3166 code for a code, a country's domain or its English name."""
    typed = typed.strip().lstrip(".").casefold()
    codes = (code for code, name in _territories().items() if typed in (code.casefold(), name.casefold()))
    return {"uk": "GB", "usa": "US"}.get(typed) or next(codes, None)


class Country:
    def __init__(self, code: str, locate: Callable[[str], str | None] | None) -> None:
        """`locate` gives the country of an IP address."""
        self._code, self._locate = code, locate
        self._languages = {tag.partition("_")[0] for tag in get_official_languages(code, de_facto=True)}
        names = {name for language in {"en", *self._languages} if (name := _name(code, language))}
        self._name = re.compile("|".join(rf"(?<![A-Za-z]){re.escape(name)}(?![a-z])" for name in sorted(names)))

    def of_link(self, url: str) -> float:
        """The log odds that the URL alone adds."""
        return sum(odds for _, odds in self._url_cues(url))

    def of_page(self, page: Page, excerpt: Excerpt) -> tuple[float, list[str]]:
        """The chance, and the cues that speak for it."""
        text = page.visible_text if page.markup else excerpt.text
        cues = dict([*self._url_cues(page.url), *self._cues(page, excerpt.language, text)])
        return chance(_PRIOR + sum(cues.values())), [name for name, odds in cues.items() if odds > 0]

    def _url_cues(self, url: str) -> Iterator[tuple[str, float]]:
        suffix = urls.hostname(url).rpartition(".")[2]
        code = _OTHER_DOMAINS.get(suffix, suffix.upper())
        if code == self._code:
            yield "domain", _DOMAIN
        elif code in _territories() and suffix not in _SOLD_ABROAD:
            yield "domain", -_DOMAIN / 2
        if (edition := _LOCALE_IN_URL.search(url)) and edition[1].upper() in _territories():
            yield "edition", _LOCALE if edition[1].upper() == self._code else -_LOCALE / 2

    def _cues(self, page: Page, language: str | None, text: str) -> Iterator[tuple[str, float]]:
        if self._locate and page.capture.address and (code := self._locate(page.capture.address)):
            yield "server", _SERVER if code == self._code else -_SERVER / 4  # Many sites are hosted abroad.
        markup = page.markup or b""
        locales = [*map(bytes.decode, _DECLARED.findall(markup, 0, _ENDS)), page.capture.header("content-language")]
        # Software says en-US unless it is told otherwise.
        regions = {tag[-2:].upper() for tag in locales if tag[-3:-2] in ("-", "_") and tag[-2:].upper() != "US"}
        if regions:
            yield "locale", _LOCALE if self._code in regions else -_LOCALE
        if language in self._languages:
            is_own = language not in _WIDESPREAD and get_global("likely_subtags").get(language, "")[-2:] == self._code
            yield "language", _OWN_LANGUAGE if is_own else _SHARED_LANGUAGE
        elif language and language != "en":
            yield "language", -_SHARED_LANGUAGE
        if stated := [found.decode(errors="replace") for found in _STATED.findall(markup)]:
            is_ours = any(place.partition("-")[0].upper() == self._code or self._name.search(place) for place in stated)
            yield "address", _ADDRESS if is_ours else -_ADDRESS / 2
        text = text if len(text) < 2 * _ENDS else f"{text[:_ENDS]} {text[-_ENDS:]}"
        if called := set(filter(None, map(_country_called, _NUMBER.findall(text)[:_MOST_NUMBERS]))):
            yield "phone", _PHONE / len(called) if self._code in called else -_PHONE / 2
        if self._name.search(text):
            yield "name", _NAME


def _name(code: str, language: str) -> str | None:
    try:
        return Locale(language).territories.get(code)
    except UnknownLocaleError:
        return None


def _country_called(number: str) -> str | None:
    import phonenumbers

    try:
        parsed = phonenumbers.parse(number)
    except phonenumbers.NumberParseException:
        return None
    if not phonenumbers.is_possible_number(parsed):
        return None
    main = phonenumbers.region_code_for_country_code(parsed.country_code or 0)
    return phonenumbers.region_code_for_number(parsed) or main


def locator(path: str) -> Callable[[str], str | None]:
    """Looks up the country of an IP address, in a database of MaxMind's format."""
    import maxminddb

    try:
        database = maxminddb.open_database(path)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (maxminddb.InvalidDatabaseError, ValueError):
        raise UsageError(f"{path} is not an MMDB file. If it came in an archive, unpack it first.") from None

    @lru_cache(maxsize=4096)
    def locate(address: str) -> str | None:
        try:
            return _code_in(database.get(address))
        except (maxminddb.InvalidDatabaseError, ValueError):  # An IPv6 address, say, in a database of IPv4.
            return None

    return locate


def _code_in(record: object) -> str | None:
    """MaxMind and DB-IP nest the code in `country`. IPinfo and others give it directly."""
    if isinstance(record, dict):
        fields = ("iso_code", "country_code", "country", "registered_country")
        return next(filter(None, (_code_in(record.get(name)) for name in fields)), None)
    return record.upper() if isinstance(record, str) and len(record) == 2 else None
