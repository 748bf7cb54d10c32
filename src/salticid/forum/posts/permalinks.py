"""How a page refers to each post: its anchor, its number and its permalink."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from statistics import fmean

from salticid.extract.inline import Resolver
from salticid.forum.posts import class_names
from salticid.forum.posts.author_names import PROFILE
from salticid.forum.posts.bylines import elect, in_margins
from salticid.forum.posts.flat_page import Node, holds, within
from salticid.forum.posts.marks import Marks
from salticid.forum.posts.records import PostExtent

MAX_NUMBER_STEP = 3  # Between neighbours, on average. Serial numbers of a whole site are further apart.

_NUMBER = re.compile(
    r"(?:#|№|No\.) ?(\d{1,6})(?![\w,])|^\((\d{1,5})(?:\.\d+)?\)|^(?:comment|reply|post):? ?(\d{1,5})$", re.I
)
_PERMALINK = re.compile(r"perma|bookmark|^\W*link\W*$|link to|^[#¶§🔗]|^share$", re.IGNORECASE)
_ACTION = re.compile(r"reply|quote|edit|report|delete|log-?in|like|vote|react|raw|print", re.IGNORECASE)
_HASH_TAIL = re.compile(r"(?<=/[0-9a-f]{10})[0-9a-f]+$")
_DAY = re.compile(r"=\d{4}-?\d\d-?\d\d")  # A time may link to all that happened then.


def anchors(marks: Marks, records: Sequence[PostExtent]) -> list[str | None]:
    targets = {link.get("href").partition("#")[2] for link in marks.flat.links}

    def score(held: dict[int, tuple[Node, str]]) -> float:
        if len({anchor for _, anchor in held.values()}) < len(held):
            return -1
        is_around = fmean(holds(node, records[index]) for index, (node, _) in held.items())
        is_target = fmean(anchor in targets for _, anchor in held.values())
        node, _ = next(iter(held.values()))
        is_other = not (class_names.AUTHOR | class_names.CONTROLS).isdisjoint(node.name.words) and not is_around
        # This must hardly depend on the number of posts, since a post must get the same anchor on a page of its own.
        return 2 * len(held) / len(records) + 0.5 * is_target + is_around - 2 * is_other - node.depth / 1000

    offers = []
    for record in records:
        nodes = in_margins(marks.flat.elements, record)
        if not any(holds(node, record) and node.anchor for node in nodes):
            nodes += _sole_wrappers(record, records)
        # Buttons have ids too, and an archive names its links to the messages before and after.
        nodes = [node for node in nodes if not node.link or (len(records) > 1 and node.start < record.start)]
        found = ((node, anchor) for node in nodes if (anchor := node.anchor) and not _is_button_id(anchor))
        offers.append([(node.tag + class_names.pattern_of(anchor), (node, anchor)) for node, anchor in found])
    return [chosen and chosen[1] for chosen in elect(offers, score, 0.1)]


def numbers(marks: Marks, records: Sequence[PostExtent]) -> list[int | None]:
    def score(held: dict[int, int]) -> float:
        values = sorted(held.values())
        steps = [after - before for before, after in pairwise(values)]
        # The first post may be repeated above a later page, so the longest step is let off.
        spread = sum(steps) - (max(steps) if len(steps) > 1 else 0)
        is_run = 0 not in steps and spread <= MAX_NUMBER_STEP * len(steps)
        return len(held) / len(records) if is_run and (steps or values[0] < 1000) else 0

    return elect([list(_shown_numbers(marks, record)) for record in records], score, 0.51)


def permalinks(
    marks: Marks, records: Sequence[PostExtent], found: Sequence[str | None], resolve: Resolver
) -> list[str | None]:
    def score(held: dict[int, tuple[float, str]]) -> float:
        is_unique = len({url for _, url in held.values()}) == len(held)
        return is_unique * fmean(claim for claim, _ in held.values()) * len(held) / len(records)

    offers = []
    for record, anchor in zip(records, found, strict=True):
        around = in_margins(marks.flat.elements, record)
        own = {anchor, *(node.anchor for node in around if node.tag == "a" or holds(node, record))}
        links = ((link, _permalink_claim(marks, link, own)) for link in in_margins(marks.flat.links, record))
        urls = ((link, claim, resolve(link.get("href"))) for link, claim in links if claim)
        offers.append(
            [(f"{link.slot}{claim}", (claim, url)) for link, claim, url in urls if url and url.startswith("http")]
        )
    return [chosen and chosen[1] for chosen in elect(offers, score, 0.5)]


def _is_button_id(anchor: str) -> bool:
    return not class_names.ACTIONS.isdisjoint(re.split("[-_]", anchor.lower()))


def shortened(url: str) -> str:
    """The URL with a final hash cut to 10 digits, since sites cut them to different lengths."""
    return _HASH_TAIL.sub("", url)


def _sole_wrappers(record: PostExtent, records: Sequence[PostExtent]) -> Iterator[Node]:
    for node in islice(record.node.lineage(), 6):
        if node.start < record.whole.start and node.parent and len(within(records, node.start, node.end)) == 1:
            yield node


def _shown_numbers(marks: Marks, record: PostExtent) -> Iterator[tuple[str, int]]:
    for line in in_margins(marks.flat.lines, record):
        for piece in line.pieces:
            text, parent = piece.text.strip(), piece.parent or line.block
            if shown := _NUMBER.search(text[:40]):
                yield parent.slot, int(shown[shown.lastindex or 1])
            elif (
                text.isdecimal()
                and len(text) < 7
                and ({"position", "number", "floor"} & parent.name.words or f"#{text}" in line.text)
            ):
                yield parent.slot, int(text)


def _permalink_claim(marks: Marks, link: Node, own: set[str | None]) -> float:
    href = link.get("href")
    if href.partition("#")[2] in own and not href.endswith("#"):
        return 1 if _ACTION.search(href.rpartition("/")[2].partition("#")[0]) else 3
    if href.startswith("#") or PROFILE.search(href):
        return 0
    # A title such as "#39" names some other page, as that of a link to the next ticket does.
    labels = (marks.flat.label(link), link.get("title").lstrip("#"), link.get("rel"), link.get("class"))
    if any(map(_PERMALINK.search, labels)):
        return 2
    return 1.5 * bool(marks.times_in(link) and any(map(str.isdigit, href)) and not _DAY.search(href))
