"""Removes what isn't content wherever it stands: parts that say so, cards for other pages, and repeats."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set

from salticid.extract.genre import Genre
from salticid.extract.layout import Box, Layout, Passage
from salticid.extract.roles import Role
from salticid.extract.tally import Tally, size

# A claim is disbelieved if the boxes that make it hold more than this share of the page.
WEAK_CLAIM_SHARE = 0.65
STRONG_CLAIM_SHARE = 0.9
MIN_DISBELIEVED_WEIGHT = 500  # A footer may well be the longest text on a short page.
WEAK_CLAIMS = frozenset({Role.EXTRA, Role.DETAIL})
STRONG_CLAIMS = frozenset({Role.CHROME, Role.HIDDEN})

CODE_SHARE = 0.4  # A box with more code than this is a listing of code, whatever its name.

MIN_CARDS = 3
MAX_CARD_PASSAGES = 20
MAX_CARD_WEIGHT = 400
CARD_TAGS = frozenset({"article", "div", "li", "section"})

MIN_LABEL_REPEATS = 4
MIN_COPY_SIZE = 25


def boilerplate_roles(genre: Genre) -> frozenset[Role]:
    if genre is Genre.DISCUSSION:  # The comments are its posts, and the details say who wrote them.
        return STRONG_CLAIMS | {Role.EXTRA, Role.SIGNATURE}
    return STRONG_CLAIMS | WEAK_CLAIMS | {Role.COMMENTS}


def without_boilerplate(layout: Layout, heading: Box | None, genre: Genre) -> list[Passage]:
    """The passages outside the boxes that credibly claim not to be content."""
    unwanted = boilerplate_roles(genre)
    landmarks = [box for box in layout.boxes if box.role is Role.MAIN and box.end > box.start]
    spine = _with_ancestors([*landmarks, heading] if heading else landmarks)
    claimants = {box for box in layout.boxes if box.role in unwanted} - spine
    claimants -= _woven_in(layout, claimants, genre)
    passages = [passage for passage in layout.passages if passage.role not in unwanted]

    # A page with a main landmark has told the truth about the navigation outside it.
    doubtful = claimants & layout.with_descendants(landmarks) if landmarks else claimants
    claimants -= _disbelieved(
        layout, {box for box in doubtful if box.role in STRONG_CLAIMS}, passages, STRONG_CLAIM_SHARE
    )
    weak = {box for box in claimants if box.role in WEAK_CLAIMS}
    passages = _outside(layout, claimants - weak, passages)
    return _outside(layout, weak - _disbelieved(layout, weak, passages, WEAK_CLAIM_SHARE), passages)


def _woven_in(layout: Layout, claimants: Set[Box], genre: Genre) -> set[Box]:
    """Boxes that look like boilerplate, but are part of the text."""
    code = Tally(layout, (passage for passage in layout.passages if passage.box.tag == "pre"), size)
    sizes = Tally(layout, layout.passages, size)
    woven = {box for box in claimants if box.role in WEAK_CLAIMS and code[box] > CODE_SHARE * sizes[box]}
    woven.update(filter(layout.is_answer, claimants))
    if genre is Genre.UNKNOWN:
        woven |= layout.with_descendants(filter(Box.is_section_note, claimants))
    return woven


def cards(layout: Layout, passages: Sequence[Passage], heading: Box | None) -> set[Box]:
    """Small sibling boxes of one style, each with a picture and a link: the items of a listing, or teasers."""
    weights = Tally(layout, passages)
    links = Tally(layout, passages, lambda passage: passage.is_link and passage.size > 0)
    pictures = Tally(layout, passages, lambda passage: any(style.image for _, style in passage.runs))
    rows = defaultdict(list)
    for box in layout.boxes:
        small = 1 < box.end - box.start <= MAX_CARD_PASSAGES and weights[box] < MAX_CARD_WEIGHT
        if small and box.tag in CARD_TAGS and links[box] and pictures[box] and not (heading and box.holds(heading)):
            rows[box.parent, box.style].append(box)
    return {box for row in rows.values() if len(row) >= MIN_CARDS for box in row}


def without_repeats(passages: Sequence[Passage], exempt: Set[Box]) -> Iterator[Passage]:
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


def _disbelieved(layout: Layout, claimants: Set[Box], passages: Sequence[Passage], share: float) -> set[Box]:
    """Boxes with the same name are judged together, as a listing may have all its text in many `.summary-meta`."""
    weights = Tally(layout, passages)
    held: dict[tuple[str, str | None], float] = defaultdict(float)
    for box in claimants:
        held[box.name] += weights[box]
    most = max(MIN_DISBELIEVED_WEIGHT, share * weights[layout.boxes[0]])
    return {box for box in claimants if held[box.name] > most}


def _with_ancestors(boxes: Sequence[Box]) -> set[Box]:
    found = set()
    for box in boxes:
        for ancestor in box.lineage():
            if ancestor in found:
                break
            found.add(ancestor)
    return found
