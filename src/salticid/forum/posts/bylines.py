"""Picks each post's time and author. The posts of a page vote on which place in their template holds them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import islice, pairwise
from statistics import fmean
from typing import TypeVar

from salticid.extract.date_parser import Moment
from salticid.forum.posts import class_names
from salticid.forum.posts.author_names import Person
from salticid.forum.posts.flat_page import P, within
from salticid.forum.posts.marks import Marks
from salticid.forum.posts.records import PostExtent
from salticid.forum.posts.timestamps import Time

T = TypeVar("T")

MIN_AUTHOR_SCORE = 1.3


def in_margins(items: Sequence[P], record: PostExtent) -> list[P]:
    """The items in a post's margins (around its body), or on the body's own element."""
    before, after = record.margins
    return [*within(items, before.start, before.end + record.is_element), *within(items, *after)]


def elect(
    offers: Sequence[Sequence[tuple[str, T]]], score: Callable[[dict[int, T]], float], least: float
) -> list[T | None]:
    """Each post's candidate from the best template slot. `score` rates a slot's candidates, by post index."""
    slots: dict[str, dict[int, T]] = defaultdict(dict)
    for index, offered in enumerate(offers):
        for slot, offer in offered:
            slots[slot].setdefault(index, offer)
    chosen: dict[int, T] = {}
    scores = {slot: score(held) for slot, held in slots.items()}
    for slot in sorted(slots, key=lambda slot: -scores[slot]):
        if scores[slot] >= least:
            for index, offer in slots[slot].items():
                chosen.setdefault(index, offer)
    return [chosen.get(index) for index in range(len(offers))]


def times(marks: Marks, records: Sequence[PostExtent]) -> list[Moment | None]:
    def score(held: dict[int, Time]) -> float:
        moments = [time.moment for time in held.values()]
        order = [a.at <= b.at for a, b in pairwise(moments)]
        is_ordered = abs(2 * fmean(order) - 1) if order else 0.5
        variety = len({moment.at for moment in moments}) / len(moments)
        return 3 * len(held) / len(records) + is_ordered + variety + fmean(map(_time_claim, held.values()))

    offers = [
        _numbered([(f"{time.node.slot}@{time.source}", time) for time in in_margins(marks.times, record)], record)
        for record in records
    ]
    return [time and time.moment for time in elect(offers, score, 0)]


def authors(marks: Marks, records: Sequence[PostExtent]) -> list[Person | None]:
    def score(held: dict[int, Person]) -> float:
        people = list(held.values())
        variety = len({person.name for person in people})
        targets = len({person.node.get("href").partition("#")[0] for person in people})
        # A label, such as "Send a message", is the same for all though its link is not.
        is_label = variety == 1 and len(people) > 1 and (targets > 1 or (len(people) > 3 and not people[0].is_likely))
        is_before = fmean(person.start <= records[index].start for index, person in held.items())
        claim = fmean(person.claim for person in people)
        return claim * (0.5 + 0.5 * len(held) / len(records)) + 0.8 * (variety > 1) + 0.2 * is_before - 3 * is_label

    offers = []
    for record in records:
        people = (
            person
            for person in in_margins(marks.people, record)
            if len(marks.title) < 4 or marks.title not in person.name
        )
        offers.append(_numbered([(person.slot, person) for person in people], record))
    return elect(offers, score, MIN_AUTHOR_SCORE)


def _numbered(offers: list[tuple[str, P]], record: PostExtent) -> list[tuple[str, P]]:
    """Number the candidates that share a slot, outward from the body: the first post's margin may hold much else."""
    seen: Counter[tuple[str, bool]] = Counter()
    slots = {}
    for index, (slot, offer) in sorted(enumerate(offers), key=lambda item: abs(item[1][1].start - record.start)):
        side = slot, offer.start > record.start
        seen[side] += 1
        slots[index] = f"{side}{seen[side]}"
    return [(slots[index], offer) for index, (_, offer) in enumerate(offers)]


def _time_claim(time: Time) -> float:
    moment = time.moment
    precision = moment.has_clock + 0.5 * moment.has_zone + 0.5 * moment.has_year - 1.2 * moment.is_relative
    is_named = any(class_names.TIME & node.name.words for node in islice(time.node.lineage(), 3))
    # Microformats call a post's only time "updated", so that word is no more than a doubt.
    is_update = any("updated" in node.name.words for node in islice(time.node.lineage(), 2))
    return precision + 0.3 * is_named - 3 * (not time.is_posting) - 2 * is_update
