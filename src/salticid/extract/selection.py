"""Chooses a page's main content: first removes the boilerplate, then finds the box that holds the rest.

An article or a thread has a *body*: boxes of one style that hold most of its prose. What lies around them is dropped.
A listing, product or landing page has none, and all of its main region is content.
Shares are of weight: the length of text, less for links and short labels (see `layout.Passage`).
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence, Set
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from salticid.extract.genre import Genre
from salticid.extract.layout import HEADINGS, MIN_WEIGHT, Box, Layout, Passage
from salticid.extract.roles import Role

# Boxes that are marked as boilerplate are kept anyway if they hold more than this share of the page.
MAX_LIKELY_SHARE = 0.65
MAX_CERTAIN_SHARE = 0.9
MIN_OVERRIDE_WEIGHT = 500  # A footer may well be the longest text on a short page.
LIKELY_BOILERPLATE = frozenset({Role.EXTRA, Role.DETAIL})
CERTAIN_BOILERPLATE = frozenset({Role.CHROME, Role.HIDDEN})

CODE_SHARE = 0.4  # A box with more code than this is a listing of code, whatever its name.

MIN_CARDS = 3
MAX_CARD_PASSAGES = 20
MAX_CARD_WEIGHT = 400
CARD_TAGS = frozenset({"article", "div", "li", "section"})

MIN_LABEL_REPEATS = 4
MIN_COPY_SIZE = 25

MAIN_SHARE = 0.4  # Of the page's weight, that its <main> must hold to be used as the region.
MAIN_BOX_SHARE = 0.8  # Of the region's weight, that a smaller box must hold to replace it.

# The share of the region's weight that makes a body. Pages that declare one need less proof.
BODY_SHARE = {Genre.ARTICLE: 0.25, Genre.DISCUSSION: 0.25, Genre.UNKNOWN: 0.6}
STRAY_SHARE = 0.02  # A box with less of the body than this only happens to have its style.
LEAD_SHARE = 0.2  # A box around the body joins it if its own prose comes to this share.
MAX_BODY_GROWTH = 2  # A box marked as the body replaces the one found, up to this many times its size.
MAX_PREAMBLE = 0.5  # With more than this share between the heading and the body, the body is only a section.

# Teasers, links and what stands above the heading are the content when they have more than this share of it.
MINOR_SHARE = 0.25
MIN_PREFACE_WEIGHT = 60  # Lighter passages above the heading are labels and breadcrumbs.

# Boxes that continue the text of the box around them.
FLOW_TAGS = HEADINGS | {"p", "ul", "ol", "li", "dl", "dt", "dd", "blockquote", "pre", "figure"}
TABLE_TAGS = frozenset({"table", "tr", "td", "th"})

Measure = Callable[[Passage], float]
weight: Measure = attrgetter("weight")
size: Measure = attrgetter("size")


class _Totals:
    """Prefix sums of a measure of passages, which give the total for any box in constant time."""

    def __init__(self, layout: Layout, counted: Iterable[Passage], measure: Measure = weight) -> None:
        values = dict.fromkeys(layout.passages, 0.0)
        for passage in counted:
            values[passage] = measure(passage)
        self._sums = [0.0, *accumulate(values.values())]

    def __getitem__(self, box: Box) -> float:
        return self._sums[box.end] - self._sums[box.start]

    def between(self, first: Box, second: Box) -> float:
        return max(0.0, self._sums[second.start] - self._sums[first.end])


class Selection(NamedTuple):
    root: Box  # Holds all the passages.
    passages: list[Passage]
    is_body: bool = False


def select(layout: Layout, heading: Box | None, genre: Genre, tables: Collection[Box]) -> Selection:
    passages = _without_boilerplate(layout, heading, genre)
    if genre is Genre.UNKNOWN and sum(map(weight, passages)) < MIN_WEIGHT:
        posts = _without_boilerplate(layout, heading, Genre.DISCUSSION)
        if sum(map(weight, posts)) > MIN_OVERRIDE_WEIGHT:  # Comments on next to nothing are a thread.
            genre, passages = Genre.DISCUSSION, posts
    if not any(passage.text for passage in passages):  # A page that is only a menu has that to say.
        return Selection(layout.boxes[0], layout.passages)
    page = _Page(layout, heading, genre, passages)
    body = page.body()
    root = body or page.main_box()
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
        passages = list(_without_repeats(passages, verbatim))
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
    """Drops the unwanted passages, unless they are a large part of the whole."""
    rest = [passage for passage in passages if passage not in unwanted]
    return rest if sum(map(weight, rest)) >= (1 - MINOR_SHARE) * sum(map(weight, passages)) else passages


def boilerplate_roles(genre: Genre) -> frozenset[Role]:
    if genre is Genre.DISCUSSION:  # The comments are its posts, and the details say who wrote them.
        return CERTAIN_BOILERPLATE | {Role.EXTRA, Role.SIGNATURE}
    return CERTAIN_BOILERPLATE | LIKELY_BOILERPLATE | {Role.COMMENTS}


def _without_boilerplate(layout: Layout, heading: Box | None, genre: Genre) -> list[Passage]:
    """The passages outside the boxes whose role marks them as boilerplate."""
    unwanted = boilerplate_roles(genre)
    landmarks = [box for box in layout.boxes if box.role is Role.MAIN and box.end > box.start]
    protected = _with_ancestors([*landmarks, heading] if heading else landmarks)
    marked = {box for box in layout.boxes if box.role in unwanted} - protected
    marked -= _part_of_text(layout, marked, genre)
    passages = [passage for passage in layout.passages if passage.role not in unwanted]

    # If the page has a <main>, navigation outside it is always dropped, however long.
    doubtful = marked & layout.with_descendants(landmarks) if landmarks else marked
    marked -= _too_heavy(
        layout, {box for box in doubtful if box.role in CERTAIN_BOILERPLATE}, passages, MAX_CERTAIN_SHARE
    )
    likely = {box for box in marked if box.role in LIKELY_BOILERPLATE}
    passages = _outside(layout, marked - likely, passages)
    return _outside(layout, likely - _too_heavy(layout, likely, passages, MAX_LIKELY_SHARE), passages)


def _part_of_text(layout: Layout, marked: Set[Box], genre: Genre) -> set[Box]:
    """Boxes that look like boilerplate, but are part of the text."""
    code = _Totals(layout, (passage for passage in layout.passages if passage.box.tag == "pre"), size)
    sizes = _Totals(layout, layout.passages, size)
    kept = {box for box in marked if box.role in LIKELY_BOILERPLATE and code[box] > CODE_SHARE * sizes[box]}
    kept.update(filter(layout.is_answer, marked))
    if genre is Genre.UNKNOWN:
        kept |= layout.with_descendants(filter(Box.is_section_note, marked))
    return kept


def _cards(layout: Layout, passages: Sequence[Passage], heading: Box | None) -> set[Box]:
    """Small sibling boxes of one style, each with a picture and a link: the items of a listing, or teasers."""
    weights = _Totals(layout, passages)
    links = _Totals(layout, passages, lambda passage: passage.is_link and passage.size > 0)
    pictures = _Totals(layout, passages, lambda passage: any(style.image for _, style in passage.runs))
    rows = defaultdict(list)
    for box in layout.boxes:
        small = 1 < box.end - box.start <= MAX_CARD_PASSAGES and weights[box] < MAX_CARD_WEIGHT
        if small and box.tag in CARD_TAGS and links[box] and pictures[box] and not (heading and box.holds(heading)):
            rows[box.parent, box.style].append(box)
    return {box for row in rows.values() if len(row) >= MIN_CARDS for box in row}


def _without_repeats(passages: Sequence[Passage], exempt: Set[Box]) -> Iterator[Passage]:
    """Drops the labels on every item ("Reply", "Add to basket") and second copies of longer passages."""
    counts = Counter(passage.text for passage in passages)
    seen = set()
    for passage in passages:
        text = passage.text
        if passage.size >= MIN_COPY_SIZE:
            repeated = text in seen
        else:  # Prices, dates and the links to authors repeat too, but they say something.
            repeated = counts[text] >= MIN_LABEL_REPEATS and not passage.is_link and not any(map(str.isdigit, text))
        if not repeated or not text or passage.box in exempt:
            yield passage
        seen.add(text)


def _outside(layout: Layout, boxes: Set[Box], passages: Sequence[Passage]) -> list[Passage]:
    inside = layout.with_descendants(boxes)
    return [passage for passage in passages if passage.box not in inside]


def _too_heavy(layout: Layout, marked: Set[Box], passages: Sequence[Passage], share: float) -> set[Box]:
    """The boxes with too much text to be boilerplate. Those of one class count together, as in a listing."""
    weights = _Totals(layout, passages)
    held: dict[tuple[str, str | None], float] = defaultdict(float)
    for box in marked:
        held[box.name] += weights[box]
    most = max(MIN_OVERRIDE_WEIGHT, share * weights[layout.boxes[0]])
    return {box for box in marked if held[box.name] > most}


def _with_ancestors(boxes: Sequence[Box]) -> set[Box]:
    found = set()
    for box in boxes:
        for ancestor in box.lineage():
            if ancestor in found:
                break
            found.add(ancestor)
    return found


class _Page:
    """Finds the box with the content, in a page whose boilerplate is removed."""

    def __init__(self, layout: Layout, heading: Box | None, genre: Genre, passages: Sequence[Passage]) -> None:
        self.layout, self.heading, self.genre, self.passages = layout, heading, genre, passages
        self.weights = _Totals(layout, passages)
        self.sizes = _Totals(layout, passages, size)
        teasers = () if genre is Genre.DISCUSSION else _cards(layout, passages, heading)
        self.in_cards = layout.with_descendants(teasers)
        whole = layout.boxes[0]
        landmarks = (box for box in layout.boxes if box.role is Role.MAIN)
        self.region = next((box for box in landmarks if self.weights[box] > MAIN_SHARE * self.weights[whole]), whole)

    def main_box(self) -> Box:
        """The smallest box with the heading and nearly all of the region's weight, short of cutting into a text."""
        root, total = self.region, self.weights[self.region]
        while total >= MIN_WEIGHT:
            parts = [child for child in root.children if child.tag not in FLOW_TAGS]
            child = max(parts, key=self.weights.__getitem__, default=None)
            if not child or self.weights[child] < MAIN_BOX_SHARE * total or child.end - child.start == 1:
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
        group = _heaviest_group(prose)
        total = sum(prose[box] for box in group)
        if total < max(MIN_WEIGHT, BODY_SHARE[self.genre] * self.weights[self.region]):
            return None
        parts = [box for box in group if prose[box] >= STRAY_SHARE * total or self.genre is Genre.DISCUSSION] or group
        if self.genre is Genre.DISCUSSION and len(parts) == 1:  # One long post, with replies of another shape.
            return None

        body = _common_ancestor(parts[0], parts[-1])
        for box in body.lineage():
            is_marked = box.role is Role.BODY and self.sizes[box] < MAX_BODY_GROWTH * self.sizes[body]
            if is_marked or prose.get(box, 0) > LEAD_SHARE * total:
                body = box
        if self.genre is Genre.UNKNOWN and self.heading:
            if self.sizes.between(self.heading, body) > MAX_PREAMBLE * total:
                return None
            if self.region.holds(self.heading):  # It may be one large table or section of a manual's page.
                return _common_ancestor(body, self.heading)
        return body

    def _own_prose(self) -> dict[Box, float]:
        """The weight of the prose that flows directly in each box of the region, in the page's order."""
        containers = {self.region: self.region}
        for box in self.layout.boxes:
            if box.parent in containers and box.end > box.start:
                flows = box.tag in FLOW_TAGS or box.tag in TABLE_TAGS or box.end - box.start == 1
                containers[box] = containers[box.parent] if flows or self._is_section(box) else box
        prose: dict[Box, float] = defaultdict(float)
        for passage in self.passages:
            if passage.box in containers and passage.box not in self.in_cards and not passage.is_link:
                prose[containers[passage.box]] += passage.weight
        return prose

    def _is_section(self, box: Box) -> bool:
        first = self.layout.passages[box.start]
        is_whole_article = first.box is self.heading and box.tag != "section"
        return first.box.tag in HEADINGS and not first.leads_away and not is_whole_article


def _heaviest_group(prose: dict[Box, float]) -> list[Box]:
    """Boxes from one template, such as a thread's posts or the parts of an article between its adverts."""
    groups: dict[Hashable, list[Box]] = defaultdict(list)
    for box in prose:
        # Boxes with no class are alike only if they are siblings.
        groups[box.style, box.depth if box.attributes.get("class") else box.parent].append(box)
    return max(groups.values(), key=lambda group: sum(prose[box] for box in group), default=[])


def _common_ancestor(first: Box, second: Box) -> Box:
    return next(box for box in first.lineage() if box.holds(second))
