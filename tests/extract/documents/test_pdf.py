import pytest

from salticid.extract.documents import pdf as reader
from salticid.web import media
from tests.extract.documents.files import SCAN, at, drawn, pdf, read

LINE = "Jumping spiders stalk their prey by sight, and they spin no web at all to"
ROWS = [("Zone", "Days", "Fee"), ("North coast", "2", "4.50"), ("Outer islands", "", "12.00")]
TABLE = "| Zone | Days | Fee |\n| --- | --- | --- |\n| North coast | 2 | 4.50 |\n| Outer islands |  | 12.00 |"


def test_text_and_metadata():
    document = read(pdf("The area of the web is 3*4*5"))
    assert (document.text, document.markdown) == ("The area of the web is 3*4*5", r"The area of the web is 3\*4\*5")
    assert (document.title, document.author, document.language) == ("Jumping spiders", "Ann Lee", "en")
    assert (document.date, document.error) == ("2026-03-04T09:00:00Z", None)


def test_headings_paragraphs_lists_and_code():
    lines = [
        at(50, 750, "Spiders", 20),
        at(50, 720, "Hunting", font="B"),
        at(50, 708, LINE + " cap-"),
        at(50, 696, "ture it."),
        at(50, 670, "3.") + at(70, 670, "Look"),
        at(70, 658, "-") + at(90, 658, "twice"),
        at(50, 646, "4.") + at(70, 646, "Leap"),
        at(50, 620, "if near:", font="M") + at(74, 608, "leap", font="M"),
    ]
    assert read(drawn("".join(lines))).markdown.split("\n\n") == [
        "# Spiders",
        "## Hunting",
        f"{LINE} capture it.",
        "3. Look\n   - twice\n4. Leap",
        "```\nif near:\n    leap\n```",
    ]


@pytest.mark.parametrize("turn", ["", "0 1 -1 0 750 0 cm "])
def test_a_table_by_its_gaps_even_on_a_turned_page(turn):
    cells = (at(50 + 100 * x, 700 - 15 * y, cell) for y, row in enumerate(ROWS) for x, cell in enumerate(row))
    assert read(drawn(turn + "".join(cells))).markdown == TABLE


def test_a_ruled_table_with_cells_of_several_lines():
    drawing = ""
    for y, row in enumerate(ROWS):
        for x, cell in enumerate(row):
            drawing += f"{50 + 60 * x} {680 - 30 * y} 60 30 re S\n"
            drawing += "".join(at(53 + 60 * x, 698 - 30 * y - 12 * n, word) for n, word in enumerate(cell.split()))
    assert read(drawn(drawing)).markdown == TABLE


def test_an_exponent_and_a_struck_price_are_marked():
    drawing = (
        at(50, 700, "About 10") + at(90, 704, "3", 7) + at(97, 700, "for") + at(115, 700, "40") + at(130, 700, "30")
    )
    html = reader.convert(drawn(drawing + "115 702.5 11 0.5 re f")).html
    assert html == "<p>About 10<sup>3</sup> for <del>40</del> 30</p>"


def test_a_running_header_is_kept_once_and_figures_always():
    pages = (
        at(50, 780, f"Annual report, page {n}") + at(50, 700, LINE) + at(50, 600, "End.") + at(50, 30, f"Total {7 * n}")
        for n in range(1, 5)
    )
    text = read(drawn(*pages)).text
    assert (text.count("Annual report"), text.count("Total"), text.count(LINE)) == (1, 4, 4)


def test_scanned_pages_are_named_and_the_others_read():
    document = read(drawn(SCAN, SCAN + at(5, 5, "Scanned by Ann"), at(50, 700, LINE), "", SCAN))
    assert LINE in document.text
    assert "scanned" in document.error and document.error.endswith("pages 1-2, 5")


def test_a_scan_with_a_layer_of_text_is_no_error():
    assert read(drawn(SCAN + at(50, 700, LINE) + at(50, 688, LINE))).error is None


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"\0\1\2", "damaged"),
        (pdf("cut short")[:60], "damaged"),
        (drawn(""), "no text"),
        (drawn(at(0, 0, "secret"), trailer="/Encrypt 4 0 R/ID[(a)(a)]"), "encrypted"),
    ],
    ids=range(5),
)
def test_a_file_with_no_text_says_why(data, reason):
    document = read(data, media.PDF)
    assert not document.text and reason in document.error
