import re

import pytest

from salticid.web.grafting import Graft


def cards(*names, tag="div"):
    return "".join(f"<{tag}><h2>{name}</h2><a href='http://h/{name}'>More</a></{tag}>" for name in names)


def page(content, remark=""):
    return f"<div>Head</div><div><div>{content}</div><span>{remark}</span></div><div>Foot</div>"


@pytest.mark.parametrize(
    "views",
    [
        [cards(*"ab"), cards(*"abcd"), cards(*"abcde")],  # Appended.
        [cards(*"ab"), cards(*"cd"), cards("e")],  # Replaced.
        [cards(*"ab", tag="li"), cards(*"bc", tag="li"), cards(*"cde", tag="li")],
        [cards(*"ab"), f"{cards(*'ab')}<section>{cards(*'cde')}</section>"],
    ],
)
def test_rows_are_joined_in_order_and_the_frame_is_kept_once(views):
    graft = Graft(page(views[0], "Page 1"), 100)
    assert all(graft.add(page(view, f"Page {number}")) for number, view in enumerate(views[1:], 2))
    expected = ["Head", *(text for name in "abcde" for text in (name, "More")), "Page 1", "Foot"]
    assert re.findall(r">([^<]+)", graft.markup) == expected


def test_a_row_of_known_numbers_is_new_but_a_remark_or_a_dialog_is_not():
    graft = Graft(first := page("<table><tr><td>1<td>2</table>"), 100)
    assert not graft.add(first.replace("<span>", "<span>Copied") + f"<dialog>{cards('x')}</dialog>")
    assert graft.markup == first
    assert graft.add(page("<table><tr><td>2<td>1</table>"))


def test_boxes_that_lay_out_a_table_are_not_taken_for_rows():
    def view(number):
        table = f"<table id=t><tr><th>Name<tr><td>Row {number}</table>"
        return f"<div class=row>{table}</div><div class=row><i>Page {number}</i><ul id=p><li>Next</ul></div>"

    graft = Graft(view(1), 100)
    assert graft.add(view(2))
    assert re.findall(r">([^<]+)", graft.markup) == ["Name", "Row 1", "Row 2", "Page 1", "Next"]
