"""Chooses the passages that are a page's main content.

Once the boilerplate is pruned, a page has one of two shapes. An article or a thread has a *body*: boxes of one style
that hold most of its prose, and what lies around them is of no interest. A listing, product or landing page is
*spread* over many unlike boxes, and all of its main region is content.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence, Set
from typing import NamedTuple

from salticid.extract import pruning
from salticid.extract.genre import Genre
from salticid.extract.layout import HEADINGS, MIN_WEIGHT, Box, Layout, Passage
from salticid.extract.roles import Role
from salticid.extract.tally import Tally, size, weight

MAIN_SHARE = 0.4  # Of the page's weight, for its main landmark to be believed.
SPREAD_SHARE = 0.8  # Of the region's weight, for a smaller box to stand for it.

# The share of the region's weight that makes a body. Pages that declare one need less proof.
BODY_SHARE = {Genre.ARTICLE: 0.25, Genre.DISCUSSION: 0.25, Genre.UNKNOWN: 0.6}
STRAY_SHARE = 0.02  # A box with less of the body than this only happens to have its style.
LEAD_SHARE = 0.2  # A box around the body joins it if its own prose comes to this share.
MAX_BODY_GROWTH = 2  # A box that calls itself the body is believed up to this many times the size.
MAX_PREAMBLE = 0.5  # With more than this share between the heading and the body, the body is only a section.

# Teasers, links and what stands above the heading are the content when they have more than this share of it.
MINOR_SHARE = 0.25
MIN_PREFACE_WEIGHT = 60  # Lighter passages above the heading are labels and breadcrumbs.

# Boxes that continue the text of the box around them.
FLOW_TAGS = HEADINGS | {"p", "ul", "ol", "li", "dl", "dt", "dd", "blockquote", "pre", "figure"}
TABLE_TAGS = frozenset({"table", "tr", "td", "th"})


class Selection(NamedTuple):
    root: Box  # Holds all the passages.
    passages: list[Passage]
    is_body: bool = False


def select(layout: Layout, heading: Box | None, genre: Genre, tables: Collection[Box]) -> Selection:
    passages = pruning.without_boilerplate(layout, heading, genre)
    if genre is Genre.UNKNOWN and sum(map(weight, passages)) < MIN_WEIGHT:
        posts = pruning.without_boilerplate(layout, heading, Genre.DISCUSSION)
        if sum(map(weight, posts)) > pruning.MIN_DISBELIEVED_WEIGHT:  # Comments on next to nothing are a thread.
            genre, passages = Genre.DISCUSSION, posts
    if not any(passage.text for passage in passages):  # A page that is only a menu has that to say.
        return Selection(layout.boxes[0], layout.passages)
    page = _Page(layout, heading, genre, passages)
    body = page.body()
    root = body or page.spread()
    inside = set(layout.passages[root.start : root.end])
    passages = [passage for passage in passages if passage in inside]
    verbatim = layout.with_descendants({*tables, *(box for box in layout.boxes if box.tag == "pre")})

    is_article = body is not None and genre is Genre.ARTICLE
    if is_article or genre is Genre.PRODUCT:
        passages = _without_minor(passages, {each for each in passages if each.box in page.in_cards})
    if is_article:  # Links among its paragraphs: "Read more: ...".
        links = {each for each in passages if each.leads_away and each.box.tag not in HEADINGS}
        passages = _without_minor(passages, {link for link in links if link.box not in verbatim})
    elif genre in (Genre.DISCUSSION, Genre.PRODUCT) or any(each.box in page.in_cards for each in passages):
        passages = list(pruning.without_repeats(passages, verbatim))
    if heading and root.holds(heading):
        passages = _heading_first(passages, set(layout.passages[root.start : heading.start]), heading)
    return Selection(root, passages, is_body=body is not None)


def _heading_first(passages: list[Passage], above: Set[Passage], heading: Box) -> list[Passage]:
    """Drops the labels above the heading, and moves a preface below it."""
    rest = _without_minor(passages, above)
    if len(rest) == len(passages):
        return passages
    preface = [passage for passage in passages if passage in above and passage.weight >= MIN_PREFACE_WEIGHT]
    split = heading.end - heading.start
    return rest[:split] + preface + rest[split:]


def _without_minor(passages: list[Passage], unwanted: Set[Passage]) -> list[Passage]:
    rest = [passage for passage in passages if passage not in unwanted]
    return rest if sum(map(weight, rest)) >= (1 - MINOR_SHARE) * sum(map(weight, passages)) else passages


class _Page:
    """A pruned page, measured."""

    def __init__(self, layout: Layout, heading: Box | None, genre: Genre, passages: Sequence[Passage]) -> None:
        self.layout, self.heading, self.genre, self.passages = layout, heading, genre, passages
        self.weights = Tally(layout, passages)
        self.sizes = Tally(layout, passages, size)
        cards = () if genre is Genre.DISCUSSION else pruning.cards(layout, passages, heading)
        self.in_cards = layout.with_descendants(cards)
        whole = layout.boxes[0]
        landmarks = (box for box in layout.boxes if box.role is Role.MAIN)
        self.region = next((box for box in landmarks if self.weights[box] > MAIN_SHARE * self.weights[whole]), whole)

    def spread(self) -> Box:
        """The smallest box with the heading and nearly all of the region's weight, short of cutting into a text."""
        root, total = self.region, self.weights[self.region]
        while total >= MIN_WEIGHT:
            parts = [child for child in root.children if child.tag not in FLOW_TAGS]
            child = max(parts, key=self.weights.__getitem__, default=None)
            if not child or self.weights[child] < SPREAD_SHARE * total or child.end - child.start == 1:
                break
            if self.heading:
                stop = not child.holds(self.heading)
            else:  # Nothing marks where the content starts, so the box's own text may be that start.
                stop = self.sizes[root] > sum(map(self.sizes.__getitem__, parts))
            if stop:
                break
            root = child
        return root

    def body(self) -> Box | None:
        """The box around the body, if the page has one."""
        if self.genre not in BODY_SHARE:
            return None
        prose = self._own_prose()
        family = _heaviest_family(prose)
        mass = sum(prose[box] for box in family)
        if mass < max(MIN_WEIGHT, BODY_SHARE[self.genre] * self.weights[self.region]):
            return None
        parts = [box for box in family if prose[box] >= STRAY_SHARE * mass or self.genre is Genre.DISCUSSION] or family
        if self.genre is Genre.DISCUSSION and len(parts) == 1:  # One long post, with replies of another shape.
            return None

        body = _common_ancestor(parts[0], parts[-1])
        for box in body.lineage():
            says_so = box.role is Role.BODY and self.sizes[box] < MAX_BODY_GROWTH * self.sizes[body]
            if says_so or prose.get(box, 0) > LEAD_SHARE * mass:
                body = box
        if self.genre is Genre.UNKNOWN and self.heading:
            if self.sizes.between(self.heading, body) > MAX_PREAMBLE * mass:
                return None
            if self.region.holds(self.heading):  # It may be one large table or section of a manual's page.
                return _common_ancestor(body, self.heading)
        return body

    def _own_prose(self) -> dict[Box, float]:
        """The weight of the prose that flows directly in each box of the region, in the page's order."""
        homes = {self.region: self.region}
        for box in self.layout.boxes:
            if box.parent in homes and box.end > box.start:
                flows = box.tag in FLOW_TAGS or box.tag in TABLE_TAGS or box.end - box.start == 1
                homes[box] = homes[box.parent] if flows or self._is_section(box) else box
        prose: dict[Box, float] = defaultdict(float)
        for passage in self.passages:
            if passage.box in homes and passage.box not in self.in_cards and not passage.is_link:
                prose[homes[passage.box]] += passage.weight
        return prose

    def _is_section(self, box: Box) -> bool:
        first = self.layout.passages[box.start]
        is_whole_article = first.box is self.heading and box.tag != "section"
        return first.box.tag in HEADINGS and not first.leads_away and not is_whole_article


def _heaviest_family(prose: dict[Box, float]) -> list[Box]:
    """Boxes from one template, such as a thread's posts or the parts of an article between its adverts."""
    families: dict[Hashable, list[Box]] = defaultdict(list)
    for box in prose:
        # Boxes with no class are alike only if they are siblings.
        families[box.style, box.depth if box.attributes.get("class") else box.parent].append(box)
    return max(families.values(), key=lambda family: sum(prose[box] for box in family), default=[])


def _common_ancestor(first: Box, second: Box) -> Box:
    return next(box for box in first.lineage() if box.holds(second))
