"""Every option of a crawl, declared once. The command line, the Python API and `crawl.toml` all read this."""

import dataclasses
import difflib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from salticid.errors import UsageError
from salticid.model import units, values
from salticid.version import __version__

LIMITS, REACH, MANNERS, RESPONSES, OUTPUT = "Limits", "What to fetch", "Politeness", "Limits on one response", "Output"
BROWSER, FOCUS, SCALE = "The browser", "What to fetch first", "Scale"

PAGE_FIELDS = (
    *("url", "status", "fetched_at", "content_type", "depth", "title", "text", "markdown", "language", "digest"),
    *("duplicate_of", "score", "headline", "author", "date", "description", "canonical", "json_ld", "opengraph"),
    *("noindex", "noarchive", "truncated", "rendered", "error"),
)
ORDERS = ("breadth", "depth", "pagerank", "colony")
STRATEGIES = (
    *("adaptive", "breadth", "depth", "click-once", "greedy", "greedy-recent", "greedy-shallow"),
    *("hypercube", "probability", "menu"),
)
_MOST_LABELS = 24
_UNSAVED = ("headers", "auth", "cookies", "proxy", "plan", "policies")  # The other keywords of `salticid.crawl`.


class Option(NamedTuple):
    group: str
    parse: Callable[[Any], Any]
    metavar: str
    help: str
    judging: bool  # A change has the links that were left judged again.


def _option(
    default: Any, group: str, parse: Callable[[Any], Any], metavar: str, help: str, judging: bool = True
) -> Any:
    return field(default=default, metadata={"option": Option(group, parse, metavar, help, judging)})


def _selections(value: object) -> tuple[str, ...]:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    selections = values.texts([f"{name}={css}" for name, css in value.items()] if isinstance(value, Mapping) else value)
    taken = set(PAGE_FIELDS)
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


@dataclass(frozen=True)
class Settings:
    # fmt: off
    max_pages: int | None = _option(None, LIMITS, values.positive, "N",
        "Stop at N pages, counted over the folder's life. 'none' lifts a saved limit.", judging=False)
    max_time: float | None = _option(None, LIMITS, values.timeout, "TIME",
        "Stop after this long, such as 10m.", judging=False)
    max_depth: int | None = _option(None, LIMITS, units.count, "N", "Go at most N links from a seed.")
    max_bandwidth: int | None = _option(None, LIMITS, units.size, "SIZE",
        "Download at most this much a second, such as 2MB.", judging=False)

    scope: str = _option("prefix", REACH, values.choice("prefix", "host", "domain", "any"), "prefix|host|domain|any",
        "How far from the seeds to go. A prefix is a seed's path up to its last slash. A forum and --like imply host.")
    include: tuple[str, ...] = _option((), REACH, values.texts, "GLOB", "Follow only links whose path and query match.")
    exclude: tuple[str, ...] = _option((), REACH, values.texts, "GLOB",
        "Never follow links whose path and query match.")
    like: tuple[str, ...] = _option((), REACH, values.texts, "URL",
        "Collect the pages that are built like this one, and follow only the links that lead to such pages.")
    forum: bool = _option(False, REACH, values.switch, "",
        "Learn the site as a forum, and follow only what leads to posts.")
    sitemaps: bool = _option(True, REACH, values.switch, "", "Also take links from sitemaps and feeds.")
    assets: bool = _option(False, REACH, values.switch, "", "Also store each page's images, styles and scripts.")
    learn: bool = _option(True, REACH, values.switch, "", "Learn each site's traps, idle parameters and soft 404s.")
    allow_private: bool = _option(False, REACH, values.switch, "",
        "Follow links from public sites to private addresses.")
    allow_writes: bool = _option(False, REACH, values.switch, "",
        "Also follow links and send requests that may change data, such as those that delete.")

    order: str = _option("breadth", FOCUS, values.choice(*ORDERS), "|".join(ORDERS),
        "Which links go first. With colony, spiders that learn choose them, by a topic or another signal.")
    topic: str | None = _option(None, FOCUS, values.words, "WORDS",
        "Fetch the pages about this first, and score each page.")
    example: tuple[str, ...] = _option((), FOCUS, values.pages, "URL|FILE", "A page that is on the topic.")
    counter_example: tuple[str, ...] = _option((), FOCUS, values.pages, "URL|FILE", "A page that is not.")
    ontology: str | None = _option(None, FOCUS, values.file, "FILE", "A thesaurus: SKOS or OWL, in Turtle or RDF/XML.")
    concept: tuple[str, ...] = _option((), FOCUS, values.texts, "NAME",
        "A concept of the ontology as the topic, with its synonyms and narrower concepts.")
    match: tuple[str, ...] = _option((), FOCUS, values.files, "RULES",
        "Prefer pages with sentences that match these rules.")
    country: str | None = _option(None, FOCUS, values.line, "CODE", "Prefer pages from this country, such as CA.")
    mmdb: str | None = _option(None, FOCUS, values.file, "FILE", "For --country: an MMDB database of IP addresses.")
    model: str | None = _option(None, FOCUS, values.model, "NAME|FOLDER",
        "Also judge by meaning, with a sentence-embedding model. 'default' downloads a small one for English.")
    seed_search: str | None = _option(None, FOCUS, values.line, "URL",
        "Take seeds from a search for the topic, in OpenSearch RSS or SearXNG's JSON.", judging=False)
    stop_below: float | None = _option(None, FOCUS, units.share, "RATE",
        "Stop when less than this share of the latest pages is on the topic, such as 0.1.", judging=False)

    render: str = _option("auto", BROWSER, values.choice("never", "auto", "always"), "never|auto|always",
        "Run a page's scripts. auto does so for the kinds of page that gain by it.")
    browser: str | None = _option(None, BROWSER, values.line, "PATH",
        "The Chromium to use, if it is not on PATH. Or set SALTICID_BROWSER.", judging=False)
    max_scrolls: int = _option(100, BROWSER, units.count, "N",
        "Most times that a list is made to load more.", judging=False)
    explore: bool = _option(False, BROWSER, values.switch, "",
        "Also find what clicks reveal on each page.", judging=False)
    strategy: str = _option("adaptive", BROWSER, values.choice(*STRATEGIES), "NAME",
        f"What to click next: {', '.join(STRATEGIES)}.", judging=False)
    max_events: int = _option(2000, BROWSER, values.positive, "N",
        "Most events for one application, counted over the folder's life.", judging=False)
    equivalence: str = _option("content", BROWSER, values.choice("content", "structure", "distance"),
        "content|structure|distance", "What makes two views of an application one state.", judging=False)
    guide: tuple[str, ...] = _option((), BROWSER, values.files, "FILE",
        "What to click, avoid and type, in TOML; or clicks recorded in Chrome, in JSON.", judging=False)
    tabs: int = _option(1, BROWSER, values.positive, "N", "Tabs that explore one application together.", judging=False)

    delay: float = _option(0.25, MANNERS, units.duration, "SECONDS",
        "Least time between requests to a host.", judging=False)
    per_host: int = _option(2, MANNERS, values.positive, "N", "Most connections to a host.", judging=False)
    user_agent: str = _option(f"Salticid/{__version__} (web crawler)", MANNERS, values.line, "TEXT",
        "What to call ourselves. Its first word is our name in robots.txt.")
    ignore_robots: bool = _option(False, MANNERS, values.switch, "",
        "For your own site: ignore robots.txt and nofollow on the seeds' hosts.")
    retries: int = _option(3, MANNERS, units.count, "N", "Further tries after a passing failure.", judging=False)

    timeout: float = _option(30.0, RESPONSES, values.timeout, "TIME",
        "Longest wait for a whole response.", judging=False)
    max_size: int = _option(32 << 20, RESPONSES, units.size, "SIZE", "Largest body.")
    max_decompressed: int = _option(64 << 20, RESPONSES, units.size, "SIZE", "Largest body once decompressed.")
    max_sitemap_size: int = _option(50 << 20, RESPONSES, units.size, "SIZE", "Largest sitemap or feed.")
    max_redirects: int = _option(10, RESPONSES, units.count, "N", "Most redirects in a row.")
    max_url_length: int = _option(2048, RESPONSES, values.positive, "N", "Longest URL.")
    max_links: int = _option(20_000, RESPONSES, values.positive, "N", "Most distinct links taken from a page.")
    max_nesting: int = _option(2000, RESPONSES, values.positive, "N", "Deepest nesting of HTML elements.")
    verify_tls: bool = _option(True, RESPONSES, values.switch, "", "Check certificates.")

    select: tuple[str, ...] = _option((), OUTPUT, _selections, "NAME=CSS",
        "Add a field to pages, with the text that the selector matches.", judging=False)
    warc_size: int = _option(10**9, OUTPUT, units.size, "SIZE", "Start a new WARC file at this size.", judging=False)

    workers: int | None = _option(None, SCALE, values.positive, "N",
        "Processes to crawl with: by default one, or one on each node. They help with many domains.", judging=False)
    cluster: str | None = _option(None, SCALE, values.line, "ADDRESS",
        "Run on this Ray cluster. 'local' starts one here, and 'none' leaves a saved one.", judging=False)
    pin: tuple[str, ...] = _option((), SCALE, _pins, "PATTERN=LABEL",
        "Keep the domains that match, such as *.de, on nodes with this label.", judging=False)
    link_tables: bool = _option(False, SCALE, values.switch, "",
        "Start on a page's links from its .TOL file, where a site has such files.", judging=False)
    # fmt: on

    def updated(self, given: Mapping[str, Any]) -> "Settings":
        """These settings, with the given values checked and put in."""
        return dataclasses.replace(self, **{name: _parse(name, value) for name, value in given.items()})

    @property
    def is_focused(self) -> bool:
        return bool(self.topic or self.example or self.ontology or self.match or self.country)

    def judging(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name, option in OPTIONS.items() if option.judging}


OPTIONS: dict[str, Option] = {entry.name: entry.metadata["option"] for entry in dataclasses.fields(Settings)}
DEFAULTS = Settings()


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def _parse(name: str, value: Any) -> Any:
    if name not in OPTIONS:
        close = difflib.get_close_matches(name, [*OPTIONS, *_UNSAVED], 1)
        raise UsageError(f"There is no option {name}." + (f" Did you mean {close[0]}?" if close else ""))
    default = getattr(DEFAULTS, name)
    if value is None or (default is None and str(value).lower() == "none"):
        return default
    try:
        return OPTIONS[name].parse(value)
    except ValueError as error:
        shown = ", ".join(map(str, value)) if isinstance(value, tuple | list) else value
        raise UsageError(f"{flag_of(name)} {shown!r}: {error}.") from None
