"""Learns which URL templates are a site's machinery: reply forms, histories, sources, feeds of single pages.

Each sample is compared with the page that it is about and with another sample (`views.py`). A template whose first few
samples are all machinery is parked, apart from spot checks. One page of content in it, or behind it, opens it for good.
"""

from collections import OrderedDict
from typing import NamedTuple

from salticid.errors import FetchError
from salticid.model.page import Page
from salticid.model.policy import Decision, Follow, Park
from salticid.model.recent import Recent
from salticid.model.visit import Kind, Referral, Visit
from salticid.policies import views
from salticid.policies.learner import Belief, Learner, StoredPages, is_sample
from salticid.policies.views import Evidence, PageText
from salticid.web import media, sitemaps, url_templates, urls

_REPEATS = "a feed or a redirect that leads to nothing new"
_LOGIN = "a login form"
# The less the site itself declares, the more samples it takes, and the more spot checks follow.
_SAMPLES: dict[str, int] = {Evidence.NO_TEXT: 12, Evidence.CANONICAL: 6}
_FEW = 3
_RARE = 4  # See `is_sample`: one link in 32.
_MOST_VALUES = {"texts": 6, "folders": 30}  # Of a trait. With so many, it tells nothing.
_PLAINLY_NEW = 2000  # Characters.
_LONGEST_FORM = 1000  # Characters.
_REMEMBERED = 2000  # Templates.
_MOST_FIRSTS = 100
_MOST_COMPARED = 5000  # Stored pages.
_LATER = Follow(-1e-3)


class _Group(NamedTuple):
    template: str
    is_loose: bool  # Its pages are marked noindex, and are about no other page.


class Machinery(Learner):
    state_name = "Machinery"
    reason = "machinery"
    kinds = frozenset({Kind.PAGE, Kind.LISTING})

    def __init__(self, stored: StoredPages, signs_in: bool) -> None:
        super().__init__()
        self._stored, self._signs_in = stored, signs_in
        # Most templates have one page, or content. They are not worth saving, nor matching every link with.
        self._firsts: OrderedDict[_Group, list[str]] = OrderedDict()  # The first pages of each. Empty for content.
        self._indexable = Recent[str, int]()  # Pages of each host that has one marked noindex, up to enough.

    def judge(self, visit: Visit) -> Decision:
        for template, belief in () if _is_embedded(visit) else self._matching(visit.url):
            if belief["verdict"] and not _is_check(visit, template, belief):
                return Park(self.reason, template)
        # A page of content is likely to link there too, and then the machinery gets no credit for it.
        return _LATER if visit.referral is Referral.DOUBTFUL and self._matching(visit.source) else None

    def _matching(self, url: str | None) -> list[tuple[str, Belief]]:
        """The templates of a URL that are machinery, or may be."""
        if not url or not (beliefs := self.beliefs(urls.site(url))):
            return []
        address = url_templates.address(url)
        return [
            (template, belief)
            for template, belief in beliefs.items()
            if belief["verdict"] in (None, "machinery")
            and url_templates.matches(template, address)
            and not (self._signs_in and belief.get("evidence") == _LOGIN)
        ]

    def inspect(self, page: Page) -> None:
        """Count the responses that are no pages."""
        visit = page.visit
        if not visit.source or visit.kind not in self.kinds or page.capture.error:
            return
        if _leads_back(page):
            self._count(visit, url_templates.template(page.url, visit.source), _REPEATS)
        elif page.status == 200 and sitemaps.looks_like_listing(page.body):
            self._inspect_feed(page)
        elif (_is_login_form(page) or _redirects_to_login(page)) and not self._signs_in:
            self._count(visit, url_templates.template(page.url, visit.source), _LOGIN)
        elif page.redirect and self._matching(page.url) and not self._stored.is_known(page.redirect):
            self._open(page.url)

    def _inspect_feed(self, feed: Page) -> None:
        source = feed.visit.source or ""
        if url_templates.name_in(feed.url, source) or self._matching(feed.url):
            entries = sitemaps.parse(feed.body, feed.url, feed.settings.max_sitemap_size)
            if all(entry.in_feed and self._stored.is_known(entry.url) for entry in entries):
                self._count(feed.visit, url_templates.template(feed.url, source), _REPEATS)
            else:
                self._open(feed.url)

    def see(self, page: Page) -> None:
        is_marked, host = "noindex" in page.directives, urls.host(page.url)
        if is_marked and (not self._count_indexable(host) or _is_login_form(page)):
            return  # The whole site may be marked.
        if not is_marked and host in self._indexable:
            self._indexable[host] += 1
        group = None if page.visit.is_seed or _is_embedded(page.visit) else self._group_of(page)
        sample = self._sample(group, page.url) if group else None
        first = self._stored.page(sample) if sample and sample != page.url else None
        if sample and not first:  # There is nothing to compare it with yet.
            if not is_marked:
                self._open(page.visit.source)
        elif group and first and self._is_machinery(page, group, first):
            page.doubtful = True
        else:
            self._open(page.url)
            self._open(page.visit.source)

    def _group_of(self, page: Page) -> _Group | None:
        """None if nothing suggests machinery. Reading a page is costly, so only one that is marked noindex is read."""
        about, is_loose, is_suspect = page.visit.source, False, True
        if "noindex" in page.directives:
            subject = (text := _text_of(page)) and views.subject_of(text, self._text_at)
            about, is_loose = subject.url if subject else None, not subject
        elif not (page.doubtful or url_templates.name_in(page.url, about or "") or self._matching(page.url)):
            about = page.outline.canonical()
            is_suspect = about is not None and about != page.url and urls.host(about) == urls.host(page.url)
        if not is_suspect:
            return None
        known = (template for template, _ in self._matching(page.url))
        return _Group(next(known, None) or url_templates.template(page.url, about), is_loose)

    def _sample(self, group: _Group, url: str) -> str | None:
        """The page to compare with, or `url` if there is none yet. None if the group has content."""
        belief = self.beliefs(urls.site(url)).get(group.template, {})
        if belief.get("verdict") not in (None, "machinery"):
            return None
        if group.is_loose and (not self._has_content(url) or belief.get("is_loose") is False):
            return url  # As the history of a page that we lack, it tells nothing.
        if len(self._firsts) > _REMEMBERED:
            self._firsts.popitem(last=False)
        firsts = self._firsts.setdefault(group, [url])
        if firsts and not belief.get("verdict") and len(firsts) < _MOST_FIRSTS:
            firsts.append(url)
        return belief.get("sample") or next(iter(firsts), None)

    def _is_machinery(self, page: Page, group: _Group, sample: Page) -> bool:
        """Count a page for its template, and with the second page also the first."""
        site, has_content = urls.site(page.url), self._has_content(page.url)
        text, first = (None, None) if self._is_plainly_new(page, sample) else (_text_of(page), _text_of(sample))
        pairs = [(text, first)] if group.template in self.beliefs(site) else [(first, text), (text, first)]
        votes = [(one, views.evidence(one, other, self._text_at, has_content)) for one, other in pairs if one]
        if not text or not all(evidence for _, evidence in votes):
            self._firsts[group] = []
            return False
        for one, evidence in votes:
            self._count(Visit(one.url, source=one.source, text=one.link_text), group.template, str(evidence))
        self.update(site, group.template).setdefault("is_loose", group.is_loose)
        return True

    def _is_plainly_new(self, page: Page, sample: Page) -> bool:
        """A quick test, since most suspects are ordinary subpages, and extracting their text would slow the crawl."""
        if "noindex" in page.directives or page.markup is None:
            return False
        subjects = (self._stored.page(url) for url in {page.visit.source, page.outline.canonical()} if url)
        known = set[str]().union(*(one.outline.distinct_texts() for one in (sample, *subjects) if one))
        return sum(len(piece) for piece in page.visible_text.split("\0") if piece not in known) > _PLAINLY_NEW

    def _count(self, visit: Visit, template: str, evidence: str) -> None:
        site = urls.site(visit.url)
        belief = self.update(site, template)
        if belief["verdict"] not in (None, "machinery"):
            return
        belief.setdefault("sample", visit.url)
        belief["pages"] = belief.get("pages", 0) + 1
        if _SAMPLES.get(evidence, _FEW) >= _SAMPLES.get(belief.get("evidence", ""), _FEW):
            belief["evidence"] = evidence
        for key, value in _traits(visit, template).items():
            if value not in (seen := belief.setdefault(key, [])) and len(seen) < _MOST_VALUES[key]:
                seen.append(value)
        if self._matching(visit.source):
            belief.setdefault("source", visit.source)
        if not belief["verdict"] and belief["pages"] >= _SAMPLES.get(belief["evidence"], _FEW):
            # Pages that came before anything raised a suspicion were not examined.
            samples = self._firsts.get(_Group(template, False), ())
            others = set(self._stored.indexable(urls.host(visit.url), _MOST_COMPARED)).difference(samples)
            has_content = any(url_templates.matches(template, url_templates.address(url)) for url in others)
            belief["verdict"] = "content" if has_content else "machinery"

    def _open(self, url: str | None) -> None:
        """A page has content or leads to some, and so does the machinery that led to it."""
        for template, old in self._matching(url):
            site, source = urls.site(url or ""), old.get("source")
            if old["verdict"] == "machinery":
                self.relent(site)
            belief = self.update(site, template)
            belief.clear()
            belief["verdict"] = "content"
            self._open(source)

    def _count_indexable(self, host: str) -> int:
        if host not in self._indexable:
            self._indexable[host] = len(self._stored.indexable(host, views.ENOUGH_CONTENT))
        return self._indexable[host]

    def _has_content(self, url: str) -> bool:
        return self._count_indexable(urls.host(url)) >= views.ENOUGH_CONTENT

    def _text_at(self, url: str) -> PageText | None:
        page = self._stored.page(url)
        return _text_of(page) if page else None


def _is_embedded(visit: Visit) -> bool:
    """A frame is a part of its page, whatever it tells robots."""
    return visit.kind is Kind.PAGE and visit.nesting > 0


def _traits(visit: Visit, template: str) -> dict[str, str]:
    """A link that differs in one may lead to more, as "Reviews (3)" after "Reviews (0)", or a town's `/history`."""
    address = url_templates.address(visit.url)
    is_echo = set(views.words(visit.text)) <= set(views.words(address))
    return {"texts": "" if is_echo else visit.text, "folders": url_templates.folder_in(template, address)}


def _is_check(visit: Visit, template: str, belief: Belief) -> bool:
    for key, value in _traits(visit, template).items() if visit.kind is Kind.PAGE else ():
        if (seen := belief.get(key)) and len(seen) < _MOST_VALUES[key] and value not in seen:
            return True
    evidence = belief.get("evidence", "")
    checks = max(0, belief.get("pages", 0) - _SAMPLES.get(evidence, _FEW))
    return is_sample(visit.url, checks // 2 if evidence in _SAMPLES else checks + _RARE)


def _leads_back(page: Page) -> bool:
    """As a permalink does. Products that are sold out may also lead back to their list, but are not about it."""
    if page.redirect != page.visit.source or page.visit.hops:
        return False
    return "#" in page.capture.header("location") or bool(url_templates.name_in(page.url, page.redirect or ""))


def _is_login_form(page: Page) -> bool:
    """One that would lead back to the page that links to it."""
    if "noindex" not in page.directives or not url_templates.name_in(page.url, page.visit.source or ""):
        return False
    return page.prose_length < _LONGEST_FORM and page.has_password_field


def _redirects_to_login(page: Page) -> bool:
    """Whether a link about its own page, as to reply, leads to a page that is to send the visitor back to it."""
    way_back = f"={url_templates.address(page.url).removeprefix(urls.host(page.url))}"
    is_gate = page.redirect and url_templates.address(page.redirect).endswith(way_back)
    return bool(is_gate and url_templates.name_in(page.url, page.visit.source or ""))


def _text_of(page: Page) -> PageText | None:
    """None for a file that is neither HTML nor text, and for one that cannot be read."""
    from salticid.extract.document import with_comments

    try:
        if page.markup is None and not media.is_text(page.content_type):
            return None
        document = page.document
        markdown = with_comments(document.markdown, document.comments_markdown)
        about = document.headline or "", markdown, page.markup is not None, document.canonical, document.date
        return PageText(page.url, *about, list(page.directives), page.links, page.visit.source, page.visit.text)
    except FetchError:
        return None
