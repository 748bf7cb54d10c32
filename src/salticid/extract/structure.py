"""What the structure of a page says about its content, without the classifier."""

import numpy as np

from salticid.extract.features import Flags, Floats, Integers, Measures
from salticid.extract.genre import Genre
from salticid.extract.layout import Box
from salticid.extract.regions import Division, Landmark
from salticid.extract.roles import Role, role_by_names

_BODY_SHARE = 0.75  # Of a manual's column, that must be one text.
_OUTSIDE_MANUAL = 150  # The most prose that a manual's column may leave out.
BESIDE = Landmark.NAVIGATION | Landmark.FOOTER | Landmark.ASIDE | Landmark.FORM | Landmark.DIALOG | Landmark.COMMENT
_WIDE_TAGS = frozenset({"section", "table", "td", "tr"})
_LIST_TAGS = frozenset({"blockquote", "dd", "details", "dl", "figure", "li", "ol", "ul"})
_FURNITURE = frozenset({Role.CHROME, Role.EXTRA, Role.HIDDEN})


def containers_of(division: Division, measures: Measures, is_wide: bool) -> Integers:
    """For each unit, the region whose text it is part of.

    A list, or a section with a title, continues the region around it. With `is_wide`, so does any box among paragraphs.
    """
    heading, is_title = measures.heading, (measures.is_heading & (2 * measures.linked < measures.size)).tolist()
    has_text = (np.bincount(measures.around[0], measures.is_flow * measures.prose, len(division.regions)) > 0).tolist()
    containers = [0]
    for region in division.regions[1:]:
        tag, container = region.wrappers[-1].tag, containers[region.parent]
        is_whole = heading is not None and region.start <= heading < region.end
        continues = not is_whole and region.start < region.end and (tag in _LIST_TAGS or is_title[region.start])
        if is_wide and container:
            continues = continues or tag in _WIDE_TAGS or (has_text[region.parent] and not is_whole)
        containers.append(container if continues else len(containers))
    return np.asarray(np.take(containers, measures.around[0]))


def column_of(measures: Measures, sizes: Floats, slack: float) -> slice:
    """From the main heading to the end of the smallest region that has it, and all but `slack` of the sizes."""
    totals, heading = measures.by_region(sizes), measures.heading
    fits = totals >= totals[0] - slack
    if heading is not None:
        fits &= (measures.first <= heading) & (heading < measures.last)
    region = np.flatnonzero(fits)[-1]
    return slice(measures.first[region] if heading is None else heading, measures.last[region])


def span_of(flags: Flags) -> slice:
    places = np.flatnonzero(flags)
    return slice(int(places[0]), int(places[-1]) + 1) if len(places) else slice(0, 0)


class Suspects:
    """The regions and units that a class or an id calls furniture. What holds the main heading is never one."""

    def __init__(self, division: Division, measures: Measures, genre: Genre) -> None:
        self._roles = _FURNITURE | ({Role.SIGNATURE} if genre is Genre.DISCUSSION else {Role.COMMENTS, Role.DETAIL})
        self._units, self._heading = division.units, -1 if measures.heading is None else measures.heading
        others = (region for region in division.regions if not region.start <= self._heading < region.end)
        self._regions = [region for region in others if self._is_named(region.wrappers)]

    def in_regions(self, body: slice = slice(0, 0)) -> Flags:
        """The units in such regions, unless those have part of the `body`."""
        found = np.zeros(len(self._units), bool)
        for region in self._regions:
            if region.start >= body.stop or region.end <= body.start:
                found[region.start : region.end] = True
        return found

    def outside(self, body: slice) -> Flags:
        found = self.in_regions(body)
        for unit in (*range(body.start), *range(body.stop, len(found))):
            found[unit] = found[unit] or (unit != self._heading and self._is_named(self._units[unit].wrappers))
        return found

    def _is_named(self, boxes: list[Box]) -> bool:
        for box in boxes:
            if role_by_names(box.tag, box.element.attr("class") or "", box.element.attr("id") or "") in self._roles:
                return True
        return False


def as_manual(division: Division, measures: Measures, genre: Genre) -> Flags | None:
    """All that follows the main heading in its column, if that is one text with code, definitions or tables in it."""
    if genre is not Genre.UNKNOWN or measures.heading is None or not measures.is_technical.any():
        return None
    containers = containers_of(division, measures, is_wide=True)
    beside = measures.landmarks & ~measures.landmarks[measures.heading] & BESIDE
    sizes = measures.size * (beside == 0)
    is_own = (containers == np.bincount(containers, measures.prose * (beside == 0)).argmax()) & (beside == 0)
    body = span_of(is_own)
    beside[body] &= ~Landmark.ASIDE
    wanted = (beside == 0) & ~Suspects(division, measures, genre).outside(body)
    column = column_of(measures, (measures.prose + measures.is_technical * sizes) * wanted, _OUTSIDE_MANUAL)
    kept = np.zeros_like(wanted)
    kept[column] = wanted[column]
    has_body = kept[body].sum() == wanted[body].sum() and measures.is_technical[kept].any()
    return kept if has_body and sizes[kept & is_own].sum() > _BODY_SHARE * sizes[kept].sum() else None
