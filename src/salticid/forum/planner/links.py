"""The links of a page, in groups: those that stand at the same place in a repeated layout, and are shaped alike."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborNode

from salticid.forum import url_patterns
from salticid.forum.plan import Way
from salticid.forum.planner.layouts import label
from salticid.forum.planner.script_links import Scripts
from salticid.model.lazy import lazy
from salticid.model.page import Page
from salticid.policies.fingerprints import TOKEN
from salticid.web import media, urls
from salticid.web.url_tags import without_tags

PAGE_ONE = "page 1"  # It is the second page on some sites, and the first on others, so it is judged apart.
_ELEMENTS = "a, area, frame, iframe, link[rel~=next], link[rel~=up], option, button, [onclick], [hx-get], [data-href]"
_ELEMENTS += ", [data-url], [data-next], [data-next-page], [data-next-url], [data-link]"
_STYLING = frozenset("b i u em strong font small big nobr".split())
_ROWS = frozenset("tr li article dt".split())
_LONGEST_TEXT, _LONGEST_ROW = 120, 600
_HIGHEST_ROW = 12  # Levels above its link.
_MOST_COLUMNS = 20
_SESSION_SPREAD = 4


@dataclass(slots=True)
class Link:
    url: str
    text: str
    node: LexborNode
    way: Way = Way.OUT
    number: int = 0  # The page number that it leads to, if it is pagination.
    recurs: bool = False  # Another row has it too.


class Group:
    def __init__(self, place: str, links: list[Link]) -> None:
        self.place, self.links = place, links
        self.way = links[0].way

    @lazy
    def rows(self) -> list[LexborNode]:
        """For each link, its row: the largest element that is about that link alone."""
        chains = [[link.node, *islice(ancestors(link.node), _HIGHEST_ROW)] for link in self.links]
        shared = Counter(node.mem_id for chain in chains for node in chain)
        rows = []
        for row, *above in chains:
            for node in above:
                if shared[node.mem_id] > 1 or (len(chains) == 1 and (row.tag in _ROWS or _is_long(node))):
                    break
                row = node
            rows.append(row)
        return rows


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while (parent := node.parent) is not None and parent.tag not in ("body", "html", "-document"):
        yield (node := parent)


def text_of(node: LexborNode) -> str:
    return " ".join(node.text(separator=" ").split())


def links_of(page: Page) -> list[Link]:
    """Every link within the site, also those that only a script would follow."""
    scripts, site, links = Scripts(page.tree), urls.site(page.url), []
    for node in {node.mem_id: node for node in page.tree.css(_ELEMENTS)}.values():
        found = node.attributes
        reference = (found.get("src" if node.tag in ("frame", "iframe") else "href") or "").strip()
        if not reference or reference.lower().startswith(("#", "javascript:")):
            reference = scripts.address_of(node) or reference
        url = page.outline.resolve(reference) if reference else None
        if url and urls.site(url) == site and not media.has_media_extension(urls.path(url)):
            links.append(Link(without_tags(url), text_of(node)[:_LONGEST_TEXT], node))
    if body := page.tree.body:
        known = {link.url for link in links}
        links += [Link(url, text, body) for url, text in _unplaced(page) if urls.site(url) == site and url not in known]
    _drop_session(links, page.url)
    own, settings = without_tags(page.url), page.settings
    links = [link for link in links if link.url != own and len(link.url) <= settings.max_url_length]
    return links[: settings.max_links]


def _unplaced(page: Page) -> Iterator[tuple[str, str]]:
    """The links that have no element: a meta refresh, and those that a browser found by clicking."""
    if page.outline.refresh and (url := page.outline.resolve(page.outline.refresh)):
        yield url, ""
    if page.raw:
        placed = page.outline.links().keys() | page.raw.links.keys()
        yield from ((without_tags(url), text) for url, text in page.links.items() if url not in placed)


def _drop_session(links: list[Link], own: str) -> None:
    """Remove session ids: a random value that links of many shapes all carry is one, whatever its name."""
    carriers: dict[str, set[str]] = defaultdict(set)
    for link in links:
        for pair in filter(TOKEN.search, re.split("[&;]", link.url.partition("?")[2])):
            carriers[pair].add(link.url)
    for pair, carrying in carriers.items():
        shapes = {url_patterns.guess(urls.target(url)) for url in carrying}
        most = len(carrying) > 0.8 * len({link.url for link in links if "?" in link.url})
        if most and len(shapes) >= _SESSION_SPREAD and pair not in own:
            for link in links:
                link.url = re.sub(rf"(?<=[?&;]){re.escape(pair)}(?:[&;]|$)", "", link.url).rstrip("?&;")


def grouped(links: list[Link]) -> list[Group]:
    """Group links by place and shape. Those whose text repeats, such as each post's "Reply", are a group apart."""
    alike: dict[tuple[str, Way, str], dict[str, Link]] = defaultdict(dict)
    for link in links:
        members = alike[_place(link), link.way, url_patterns.skeleton(url_patterns.guess(link.url))]
        if link.url not in members or not members[link.url].text:
            members[link.url] = link
        elif members[link.url].text == link.text:
            members[link.url].recurs = True
    groups = []
    for (place, _, _), members in alike.items():
        counts = Counter(link.text for link in members.values())
        repeated = {text for text, count in counts.items() if count > 1 and count * 6 >= len(members)}
        by_text: dict[str | None, list[Link]] = defaultdict(list)
        for link in members.values():
            by_text[link.text if link.text in repeated else None].append(link)
        groups += [Group(place, part) for part in by_text.values()]
    return groups


def _place(link: Link) -> str:
    """A link's place, such as `td:2 > h3 > a.title`. A cell with no class goes by column. Page numbers have none."""
    if link.way is not Way.OUT:
        return PAGE_ONE if (link.way, link.number) == (Way.NEXT, 1) else ""
    names = []
    for step in [link.node, *islice((above for above in ancestors(link.node) if above.tag not in _STYLING), 2)]:
        name = label(step)
        name += f":{_column(step)}" if name == "td" else ""
        names.append("tr" if step.tag == "tr" else name)  # The class of a row tends to alternate.
    return " > ".join(reversed(names))


def _column(cell: LexborNode) -> int:
    column = 1
    while (previous := cell.prev) is not None and column < _MOST_COLUMNS:
        column += (cell := previous).tag == "td"
    return column


def _is_long(node: LexborNode) -> bool:
    return len(text_of(node)) > _LONGEST_ROW
