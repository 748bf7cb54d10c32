import pytest

from salticid.browser.ways import Itinerary

PAGES = 12


def in_blocks(page):
    start = (page - 1) // 5 * 5 + 1
    numbers = [(str(one), one) for one in range(start, min(PAGES, start + 4) + 1) if one != page]
    return [("…", start - 1)] * (start > 1) + numbers + [("…", start + 5)] * (start + 5 <= PAGES)


def sliding(page):
    numbers = sorted({1, max(1, page - 1), page, min(PAGES, page + 1), PAGES})
    return [("Prev", max(1, page - 1)), *((str(one), one) for one in numbers), ("Next", min(PAGES, page + 1))]


def arrows(page):
    return [("|<", 1), ("<", max(1, page - 1)), (">", min(PAGES, page + 1)), (">|", PAGES)]


@pytest.mark.parametrize("pager", [in_blocks, sliding, arrows])
def test_a_pager_is_followed_forward_to_its_end(pager):
    same = {"action": "click", "path": 1, "kind": "", "hint": "", "context": "", "fields": [], "rowsAbove": 5}
    same |= {"discloses": False, "sendsText": False}
    itinerary, page, seen, clicks = Itinerary({1}), 1, [1], 0
    while (number := itinerary.choose([same | {"label": label} for label, _ in pager(page)])) is not None:
        page, clicks = pager(page)[number][1], clicks + 1
        if page in seen:
            itinerary.drop_last()
        else:
            seen.append(page)
    assert seen == list(range(1, PAGES + 1)) and clicks <= PAGES + 3
