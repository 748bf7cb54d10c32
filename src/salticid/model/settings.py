"""The options of the core. Each feature declares its own, whose values are kept here too."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from salticid.model import units, values
from salticid.model.options import Option, declared, option, parsed
from salticid.version import __version__
from salticid.web import urls

LIMITS, REACH, POLITENESS, RESPONSES, OUTPUT = (
    "Limits",
    "What to fetch",
    "Politeness",
    "Limits on one response",
    "Output",
)
BROWSER, ORDER, SCALE = "The browser", "What to fetch first", "Scale"
SIGNING_IN = "Signing in (secrets are sent only to the origins of this command's seeds, and never saved)"

PAGE_FIELDS: Mapping[str, Any] = {
    "url": str,
    "status": int,
    **dict.fromkeys(("fetched_at", "content_type"), str),
    "depth": int,
    "title": str | None,
    **dict.fromkeys(("text", "markdown"), str),
    "language": str | None,
    "digest": str,
    "duplicate_of": str | None,
    "score": float | None,
    **dict.fromkeys(("headline", "author", "date", "description", "canonical"), str | None),
    "json_ld": list[Any],
    "opengraph": dict[str, Any],
    **dict.fromkeys(("noindex", "noarchive", "truncated", "rendered"), bool),
    "error": str | None,
    "comments": str,
    "usage": dict[str, str],
}
_MOST_LABELS = 24
_UNSAVED = ("headers", "auth", "cookies", "proxy", "plan", "policies")  # The other keywords of `salticid.crawl`.


def _selections(value: object) -> tuple[str, ...]:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    selections = values.texts([f"{name}={css}" for name, css in value.items()] if isinstance(value, Mapping) else value)
    taken = set(PAGE_FIELDS) - {"comments", "usage"}  # Folders that are older than these may select their own.
    for name, css in map(split_selection, selections):
        if not name.replace("-", "_").isidentifier() or not css:
            raise ValueError("expected NAME=CSS, as in price=.product .price")
        if name in taken:
            raise ValueError(f"pages already have a field named {name}")
        taken.add(name)
        try:
            LexborHTMLParser("").css(css.partition("::")[0])
        except SelectolaxError:
            raise ValueError(f"{css} is not a CSS selector") from None
    return selections


def split_selection(selection: str) -> tuple[str, str]:
    name, _, css = selection.partition("=")
    return name.strip(), css.strip()


def _pins(value: object) -> tuple[str, ...]:
    pins = values.texts(
        [f"{pattern}={label}" for pattern, label in value.items()] if isinstance(value, Mapping) else value
    )
    if not all(all(split_pin(pin)) for pin in pins) or len({split_pin(pin)[1] for pin in pins}) > _MOST_LABELS:
        raise ValueError(f"expected PATTERN=LABEL, as in *.de=europe, with at most {_MOST_LABELS} labels")
    return pins


def split_pin(pin: str) -> tuple[str, str]:
    pattern, label = split_selection(pin)
    return pattern.lower(), label


def _address(value: object) -> str:
    if url := urls.resolve(urls.with_scheme(values.line(value))) if not str(value).startswith("/") else None:
        return url
    raise ValueError("expected the whole address of the form, as in https://example.org/login")


@dataclass(frozen=True)
class Settings:
    # fmt: off
    max_pages: int | None = option(None, LIMITS, values.positive, "N",
        "Stop at this many pages, counted over the folder's life. 'none' lifts a saved limit.", label="Most pages",
        judging=False)
    max_time: float | None = option(None, LIMITS, values.timeout, "TIME",
        "Stop after this long, such as 10m.", label="Longest run", judging=False)
    max_depth: int | None = option(None, LIMITS, units.count, "N",
        "Go at most this many links from a seed.", label="Most links from a seed")
    max_bandwidth: int | None = option(None, LIMITS, units.size, "SIZE",
        "Download at most this much a second, such as 2MB.", label="Most bytes a second", judging=False)

    scope: str = option("prefix", REACH, values.Choice("prefix", "host", "domain", "any"), "prefix|host|domain|any",
        "How far from the seeds to go. A prefix is a seed's path up to its last slash. A forum and --like imply host.",
        label="Scope")
    include: tuple[str, ...] = option((), REACH, values.texts, "GLOB",
        "Follow only links whose path and query match, as in /docs/*.", label="Only these paths")
    exclude: tuple[str, ...] = option((), REACH, values.texts, "GLOB",
        "Never follow links whose path and query match, as in *.pdf.", label="Never these paths")
    sitemaps: bool = option(True, REACH, values.switch, "",
        "Also take links from sitemaps and feeds.", label="Read sitemaps and feeds")
    assets: bool = option(False, REACH, values.switch, "",
        "Also store all that each page loads: images, styles, scripts, fonts, video and sound.",
        label="Store images and styles")
    check_links: bool = option(False, REACH, values.switch, "",
        "Ask once for each link and image that is not stored, for the table broken.", label="Check links")
    learn: bool = option(True, REACH, values.switch, "",
        "Learn each site's traps, idle parameters and soft 404s.", label="Learn the site")
    allow_private: bool = option(False, REACH, values.switch, "",
        "Follow links from public sites to private addresses.", label="Allow private addresses", local=True)
    allow_writes: bool = option(False, REACH, values.switch, "",
        "Also follow links and send requests that may change data, such as those that delete.",
        label="Allow changes to the site", local=True)

    # A feature may declare it again, with more orders.
    order: str = option("breadth", ORDER, values.line, "breadth|depth",
        "Which links go first.", label="Order")

    render: str = option("auto", BROWSER, values.Choice("never", "auto", "always"), "never|auto|always",
        "Run a page's scripts. auto does so for the kinds of page that gain by it.", label="Run scripts")
    browser: str | None = option(None, BROWSER, values.line, "PATH",
        "The Chromium to use, if it is not on PATH. Or set SALTICID_BROWSER.", label="Browser", judging=False,
        local=True)
    max_scrolls: int = option(100, BROWSER, units.count, "N",
        "Most times that a list is made to load more.", label="Most scrolls", judging=False)
    guide: tuple[str, ...] = option((), BROWSER, values.files, "FILE",
        "What to click, avoid and type, in TOML; or clicks recorded in Chrome, in JSON.", label="Guide", judging=False,
        local=True)

    delay: float = option(0.25, POLITENESS, units.duration, "SECONDS",
        "Least time between requests to a host.", label="Delay between requests", judging=False)
    per_host: int = option(2, POLITENESS, values.positive, "N",
        "Most connections to a host.", label="Connections to a host", judging=False)
    user_agent: str = option(f"Salticid/{__version__} (web crawler)", POLITENESS, values.line, "TEXT",
        "What to call ourselves. Its first word is our name in robots.txt.", label="User agent")
    ignore_robots: bool = option(False, POLITENESS, values.switch, "",
        "For your own site: ignore robots.txt and nofollow on the seeds' hosts.", label="Ignore robots.txt")
    retries: int = option(3, POLITENESS, units.count, "N",
        "Further tries after a passing failure.", label="Retries", judging=False)

    timeout: float = option(30.0, RESPONSES, values.timeout, "TIME",
        "Longest wait for a whole response.", label="Time-out", judging=False)
    max_size: int = option(32 << 20, RESPONSES, units.size, "SIZE",
        "Largest body.", label="Largest response")
    max_media_size: int = option(500 * 10**6, RESPONSES, units.size, "SIZE",
        "Largest video or sound, with --assets.", label="Largest recording")
    max_decompressed: int = option(64 << 20, RESPONSES, units.size, "SIZE",
        "Largest body once decompressed.", label="Largest decompressed")
    max_sitemap_size: int = option(50 << 20, RESPONSES, units.size, "SIZE",
        "Largest sitemap or feed.", label="Largest sitemap")
    max_redirects: int = option(10, RESPONSES, units.count, "N",
        "Most redirects in a row.", label="Most redirects")
    max_url_length: int = option(2048, RESPONSES, values.positive, "N",
        "Longest URL.", label="Longest address")
    max_links: int = option(20_000, RESPONSES, values.positive, "N",
        "Most distinct links taken from a page.", label="Most links on a page")
    max_nesting: int = option(2000, RESPONSES, values.positive, "N",
        "Deepest nesting of HTML elements.", label="Deepest nesting")
    verify_tls: bool = option(True, RESPONSES, values.switch, "",
        "Check certificates.", label="Check certificates")

    select: tuple[str, ...] = option((), OUTPUT, _selections, "NAME=CSS",
        "Add a field to pages, with the text that the selector matches.", label="Extra fields", judging=False)
    index: bool = option(True, OUTPUT, values.switch, "",
        "Extract and index pages while the crawl is idle, rather than when they are first read.",
        label="Index while idle", judging=False, local=True)
    warc_size: int = option(10**9, OUTPUT, units.size, "SIZE",
        "Start a new WARC file at this size.", label="Largest WARC file", judging=False, local=True)

    workers: int | None = option(None, SCALE, values.positive, "N",
        "Processes to crawl with: by default one, or one on each node. They help with many domains.", label="Workers",
        judging=False, local=True)
    cluster: str | None = option(None, SCALE, values.line, "ADDRESS",
        "Run on this Ray cluster. 'local' starts one here, and 'none' leaves a saved one.", label="Cluster",
        judging=False, local=True)
    pin: tuple[str, ...] = option((), SCALE, _pins, "PATTERN=LABEL",
        "Keep the domains that match, such as *.de, on nodes with this label.", label="Pinned domains", judging=False,
        local=True)
    link_tables: bool = option(False, SCALE, values.switch, "",
        "Start on a page's links from its .TOL file, where a site has such files.", label="Read link tables",
        judging=False, local=True)

    login: str | None = option(None, SIGNING_IN, _address, "URL",
        "Sign in through the form there, with --auth, and again whenever the session ends.", label="Login form",
        judging=False, local=True)
    # fmt: on

    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)  # The values of the features' options.

    @classmethod
    def from_saved(cls, saved: Mapping[str, Any]) -> "Settings":
        """From `crawl.toml`. A feature checks its own values when it reads them."""
        extra = {name: value for name, value in saved.items() if name not in OPTIONS}
        return cls(extra=extra).updated({name: saved[name] for name in saved.keys() - extra.keys()})

    def updated(self, given: Mapping[str, Any], options: Mapping[str, Option] | None = None) -> "Settings":
        """With the given values checked and put in. `options` has the declarations, by default the core's."""
        checked = parsed(options or OPTIONS, given, _UNSAVED)
        own = {name: checked.pop(name) for name in checked.keys() & OPTIONS.keys()}
        return dataclasses.replace(self, **own, extra={**self.extra, **checked})

    def by_name(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in OPTIONS} | dict(self.extra)

    def judging(self) -> dict[str, Any]:
        """Those that may bear on which links are followed."""
        return {name: value for name, value in self.by_name().items() if name in self.extra or OPTIONS[name].judging}


@dataclass(frozen=True)
class FeatureOptions:
    """The base of a feature's options."""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        values, options = settings.by_name(), declared(cls)
        return cls(**parsed(options, {name: values[name] for name in options if name in values}))


OPTIONS = declared(Settings)
DEFAULTS = Settings()

# The options that `get` and `map` take.
_OF_REQUESTS = (
    *("max_time", "allow_private", "render", "browser", "max_scrolls", "delay", "per_host", "user_agent"),
    *("ignore_robots", "retries", "timeout", "max_size", "max_decompressed", "max_redirects", "max_nesting"),
    *("verify_tls", "login"),
)
OF_GET = (*_OF_REQUESTS, "select")
OF_MAP = (
    *_OF_REQUESTS,
    *("max_pages", "scope", "include", "exclude", "sitemaps", "learn", "max_sitemap_size", "max_url_length"),
    "max_links",
)
