"""Classifies a response as a page, a sitemap or feed, an asset or an error, and finds what it links to."""

import itertools
from contextlib import suppress
from dataclasses import dataclass, field

from salticid.engine import response_errors
from salticid.engine.lockstep import Steps
from salticid.errors import FetchError
from salticid.model import assets
from salticid.model.page import Page
from salticid.model.reasons import MORE_LINKS
from salticid.model.visit import Kind, Referral, Visit
from salticid.web import embeds, link_headers, link_tables, llms_txt, media, sitemaps, urls
from salticid.web.actions.links import Signs
from salticid.web.forms import Form


@dataclass(slots=True)
class ParseResult:
    """What a response is and leads to. Making one touches no shard, so it can be done on another thread."""

    fault: FetchError | None = None
    is_page: bool = False
    links: dict[str, str] = field(default_factory=dict)
    others: list[Visit] = field(default_factory=list)  # Whatever else to visit.
    forms: list[Form] = field(default_factory=list)
    warning: str | None = None


def read(page: Page) -> ParseResult:
    last_try = page.visit.attempts >= page.settings.retries
    if (fault := response_errors.diagnose(page, accept_partial=last_try)) or page.redirect:
        return ParseResult(fault)
    try:
        return _read_content(page)
    except FetchError as refusal:
        return ParseResult(refusal)
    except Exception as error:  # One bad page never ends a crawl.
        return ParseResult(FetchError("internal", repr(error)))


def read_in_steps(page: Page) -> Steps[ParseResult]:
    if page.status == 200 and page.visit.kind is Kind.PAGE and not page.capture.error:
        with suppress(Exception):  # `read` meets the same fault, and names it.
            yield len(page.capture.body)
            for part in ("encoding", "markup", "outline", "links", "referrer_policies", "directives"):
                getattr(page, part)
                yield
    return read(page)


def _read_content(page: Page) -> ParseResult:
    visit, settings = page.visit, page.settings
    if visit.kind is Kind.PROBE:
        return ParseResult()
    if visit.kind is Kind.TABLE:
        return ParseResult(others=[] if media.is_html(page.content_type) else _tabled(page))
    if visit.kind is Kind.ASSET:
        return ParseResult(others=assets.visits(visit, assets.named_by(page, visit.text)))
    if visit.kind is Kind.LISTING or sitemaps.looks_like_listing(page.body) or _is_sitemap_seed(visit):
        return _listed(page) if settings.sitemaps or visit.is_seed else ParseResult()
    index = _listed(page) if _is_llms_txt(page) else None
    if index and llms_txt.is_index(page.source, len(index.others)):
        return index if settings.sitemaps or visit.is_seed else ParseResult()
    links = page.links
    for frame in page.inline_frames:
        links = links | {url: text for url, text in frame.links().items() if url not in links and url != page.url}
    parsed = ParseResult(is_page=True, links=links, others=_embedded(page), forms=page.outline.choice_forms())
    if len(links) > settings.max_links:
        parsed.links = dict(itertools.islice(links.items(), settings.max_links))
        parsed.warning = f"{len(links):,} links, of which the first {settings.max_links:,} {MORE_LINKS}"
    if settings.render == "never" and any("#" in url for url in parsed.links):
        parsed.links = {urls.without_route(url): text for url, text in parsed.links.items()}
    if target := page.signpost:
        parsed.others.append(visit.redirected_to(target))
    if feeds := page.outline.feeds() + [url for url, own in page.header_links if link_headers.is_feed(own.get("type"))]:
        referral = Referral.NOFOLLOW if "nofollow" in page.directives else Referral.LINK
        parsed.others += [Visit(url, visit.depth, page.url, "", Kind.LISTING, 0, referral) for url in feeds]
    if settings.sitemaps and settings.max_depth is None:
        parsed.others += index.others if index else _indexes(page)
    if settings.assets or settings.check_links:
        parsed.others += assets.visits(visit, assets.named_by(page))
    return parsed


def _embedded(page: Page) -> list[Visit]:
    """A browser may have replaced a frame with its content, so the page as it came counts too."""
    visit, found = page.visit, dict[str, Visit]()
    outlines = [page.outline, *page.inline_frames, *([page.raw.outline] if page.raw else ())]
    for outline in outlines if visit.nesting < embeds.MOST_NESTING else ():
        for address, title in outline.embedded().items():
            url = urls.without_route(address) if page.settings.render == "never" else address
            signs = page.link_signs.of(url)
            found.setdefault(url, Visit(url, visit.clicks + 1, page.url, title, signs=signs, nesting=visit.nesting + 1))
    found.pop(page.url, None)
    return list(found.values())[: page.settings.max_links]


def _is_llms_txt(page: Page) -> bool:
    return llms_txt.is_named(page.url) and page.markup is None


def _indexes(page: Page) -> list[Visit]:
    """The llms.txt files that a page names, and for a seed those that may cover it."""
    named = page.outline.indexes() + [url for url, _ in page.header_links if llms_txt.is_named(url)]
    found = [Visit(url, page.depth, page.url, kind=Kind.LISTING) for url in named if "nofollow" not in page.directives]
    return found + [Visit(url, kind=Kind.LISTING) for url in (llms_txt.guesses(page.url) if page.visit.is_seed else ())]


def _tabled(table: Page) -> list[Visit]:
    source = table.visit.source or table.url
    links = itertools.islice(link_tables.parse(table.source, source).items(), table.settings.max_links)
    return [Visit(url, table.depth + 1, source, text) for url, text in links if url != source]


def _is_sitemap_seed(visit: Visit) -> bool:
    return visit.is_seed and urls.path(visit.url).endswith((".xml.gz", "sitemap.txt"))


def _listed(page: Page) -> ParseResult:
    depth, limit, warnings = page.depth, page.settings.max_sitemap_size, list[str]()
    nesting = page.visit.nesting if page.visit.kind is Kind.LISTING else int(page.visit.is_seed)
    visits = [
        Visit(entry.url, depth, page.url, kind=Kind.LISTING, nesting=nesting)
        if entry.is_listing
        else Visit(entry.url, depth + 1, page.url, entry.title, referral=Referral.LISTED, signs=Signs.ORDINARY)
        for entry in sitemaps.parse(page.body, page.url, limit, page.capture.header("content-type"), warnings.append)
    ]
    sequels = (url for url, own in page.header_links if "next" in own.get("rel", "").lower().split())
    visits += [Visit(url, depth, page.url, kind=Kind.LISTING, nesting=nesting) for url in sequels]
    return ParseResult(others=visits, warning=warnings[-1] if warnings else None)
