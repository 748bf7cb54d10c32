import pytest

from salticid.extract.documents import office
from tests.extract.documents.files import docx, odf, paragraph, pptx, read, relations, run, xlsx, xml, zipped

STYLES = xml(
    "w:styles",
    '<w:style w:type="paragraph" w:styleId="H"><w:name w:val="heading 1"/></w:style>'
    '<w:style w:type="character" w:styleId="Up"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>'
    '<w:style w:type="character" w:styleId="Power"><w:basedOn w:val="Up"/></w:style>',
)


def cell(text, place=""):
    return f'<c {place and f"r={place!r}"} t="inlineStr"><is><t>{text}</t></is></c>'


def ods(rows):
    return odf("spreadsheet", f'<table:table table:name="Prices">{rows}</table:table>')


def ods_row(inside="<text:p>x</text:p>", rows=1, columns=1):
    return (
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}">{inside}</table:table-cell></table:table-row>'
    )


def test_docx_structure_and_metadata():
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="3"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="%{level + 1}."/></w:lvl>'
        for level, kind in enumerate(["decimal", "lowerRoman"])
    )
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    body = paragraph("Warranty", '<w:pStyle w:val="H"/>')
    body += paragraph(f'<w:hyperlink r:id="hyperlink">{run("Terms")}</w:hyperlink>')
    for text, level in ("Look", 0), ("twice", 1), ("Leap", 0):
        body += paragraph(text, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr>')
    parts = {
        "word/styles.xml": STYLES,
        "word/numbering.xml": xml("w:numbering", numbering),
        "word/_rels/document.xml.rels": relations(hyperlink="https://example.org/terms"),
        "docProps/core.xml": xml("core", "<dc:creator>Ann Lee</dc:creator><created>2026-03-04T09:00:00Z</created>"),
    }
    document = read(docx(body, parts))
    assert document.markdown == "# Warranty\n\n[Terms](https://example.org/terms)\n\n3. Look\n   - iii. twice\n4. Leap"
    assert (document.title, document.author, document.date) == ("Warranty", "Ann Lee", "2026-03-04T09:00:00Z")


def test_docx_text_keeps_its_meaning():
    runs = [
        run("10") + run("3", '<w:rStyle w:val="Power"/>') + run(" H") + run("2", '<w:vertAlign w:val="subscript"/>'),
        f"<w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins>{run(' new 1')}</w:ins>" + run("x", "<w:vanish/>"),
        '<w:r><w:noBreakHyphen/><w:t>2</w:t><w:sym w:font="Symbol" w:char="F06D"/><w:t>g</w:t></w:r>',
        '<w:r><w:footnoteReference w:id="7"/></w:r>',
    ]
    notes = xml("w:footnotes", f'<w:footnote w:id="7">{paragraph("Dry.")}</w:footnote>')
    data = docx(paragraph("".join(runs)), {"word/styles.xml": STYLES, "word/footnotes.xml": notes})
    assert office.convert(data, "docx").html == (
        '<p>10<sup>3</sup> H<sub>2</sub> new 1-2μg<a role="doc-noteref" href="#note-1">1</a></p>'
        '<div role="doc-footnote" id="note-1"><p>Dry.</p></div>'
    )


def test_odt_text_keeps_its_meaning():
    style = '<style:style style:name="Up" style:family="text">'
    style += '<style:text-properties style:text-position="33% 58%"/></style:style>'
    body = (
        '<text:p>10<text:span text:style-name="Up">3</text:span> se'
        "<office:annotation><text:p>Really?</text:p></office:annotation>eds"
        "<drawing:custom-shape><text:p>Boxed</text:p></drawing:custom-shape></text:p>"
    )
    assert office.convert(odf("text", body, style), "odt").html == "<p>10<sup>3</sup> seeds</p><p>Boxed</p>"


def test_a_sheet_reads_as_it_is_shown():
    styles = '<numFmts><numFmt numFmtId="164" formatCode="&quot;$&quot;#,##0.00"/></numFmts><cellXfs>'
    styles += "".join(f'<xf numFmtId="{number}"/>' for number in (0, 14, 10, 164)) + "</cellXfs>"
    values = "".join(f'<c s="{style}"><v>{value}</v></c>' for style, value in enumerate([46085, 0.256, 1234.5], 1))
    rows = f'<row r="1">{cell("Spring prices")}</row><row r="3">{cell("Day", "A3")}{cell("Share")}{cell("Fee")}</row>'
    parts = {
        "xl/styles.xml": xml("styleSheet", styles),
        "xl/worksheets/_rels/1.xml.rels": relations(hyperlink="https://example.org/day"),
    }
    links = '<hyperlinks><hyperlink ref="A3" r:id="hyperlink"/></hyperlinks>'
    assert read(xlsx(f'{rows}<row r="4" hidden="1">{values}</row>', links, parts)).markdown.splitlines() == [
        *("## Prices", "", "Spring prices", ""),
        "| [Day](https://example.org/day) | Share | Fee |",
        "| --- | --- | --- |",
        "| 2026-03-04 | 25.60% | $1,234.50 |",
    ]


def test_the_empty_cells_of_a_sheet_cost_nothing():
    far = xlsx(f'<row>{cell("near")}</row><row r="1048576">{cell("far", "XFD1048576")}</row>')
    padded = ods(ods_row("<text:p>near</text:p>") + ods_row("", 10**6, 16384) + ods_row("<text:p>far</text:p>"))
    for document in map(read, (far, padded)):
        assert (document.text.split(), document.error) == (["Prices", "near", "far"], None)


@pytest.mark.parametrize("times", [1, 5000])
def test_a_slide_comes_once_with_its_notes(times):
    document = read(pptx("Spring range", "Four colours", "Smile here", times))
    assert document.markdown == "## Spring range\n\nFour colours\n\n> Smile here"


SHARED = {"xl/sharedStrings.xml": xml("sst", f"<si><t>{'x' * 100_000}</t></si>")}
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
LAUGHS = f'<!DOCTYPE d [<!ENTITY e0 "ha">{ENTITIES}]>' + xml("w:document", paragraph("&e9;"))
REFUSED = {
    "unpacks to": lambda: docx("<w:p/>" * 2_000_000),
    "10,000 parts": lambda: zipped({"mimetype": "application/epub+zip"} | dict.fromkeys(map(str, range(10_001)), "")),
    "entities": lambda: docx("", {"word/document.xml": LAUGHS}),
    "XML entities": lambda: docx("", {"word/document.xml": LAUGHS.replace("&e9;", "&e1;").encode("utf-16")}),
    "256 deep": lambda: docx("<w:sdt>" * 5000 + "</w:sdt>" * 5000),
    "cells or paragraphs": lambda: ods(ods_row("<text:p>x</text:p>" * 1000, 200, 200)),
    "cells repeat": lambda: ods(ods_row(f"<text:p>{'x' * 10_000}</text:p>", 200, 200)),
    "characters": lambda: xlsx('<row><c t="s"><v>0</v></c></row>' * 1000, parts=SHARED),
    "encrypted": lambda: odf("text", "", parts={"META-INF/manifest.xml": "<m><encryption-data/></m>"}),
    "damaged": lambda: docx(paragraph("Cut short"))[:-100],
    "sheet or a slide is missing": lambda: xlsx("", parts={"xl/worksheets/1.xml": ""}),
    "without their results": lambda: xlsx("<row><c><f>1+1</f><v/></c></row>"),
    "only images": lambda: docx("<w:p/>", {"word/media/scan.png": "x"}),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_file_with_no_text_says_why(reason):
    document = read(REFUSED[reason]())
    assert not document.text and reason in document.error


def test_what_can_be_read_is_kept():
    cut = docx("", {"word/document.xml": xml("w:document", f"<w:body>{paragraph('Kept')}<w:p>").removesuffix("ment>")})
    endless = ods(ods_row("<text:p>Kept</text:p>") + ods_row(rows=10**6, columns=16384))
    for data, reason in (cut, "damaged"), (endless, "500,000 cells"):
        assert "Kept" in read(data).text and reason in read(data).error
