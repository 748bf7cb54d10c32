"""The smallest files of each format, and a way to read one as a crawl does."""

import io
import zipfile

from salticid.model.capture import Capture
from salticid.model.page import Page
from salticid.model.settings import Settings
from salticid.model.visit import Visit
from salticid.web import media

OOXML = "http://schemas.openxmlformats.org"
RELATIONS = f"{OOXML}/officeDocument/2006/relationships"
ODF = {
    name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"
    for name in ("office", "text", "table", "style", "drawing", "meta")
}
DUBLIN_CORE = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
SPACES = (
    f'xmlns:w="{OOXML}/wordprocessingml/2006/main" xmlns:r="{RELATIONS}" xmlns="{OOXML}/spreadsheetml/2006/main" '
    f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" {DUBLIN_CORE} '
    + " ".join(f'xmlns:{name}="{space}"' for name, space in ODF.items())
)


def page(body, content_type="", url="https://example.org/files/one"):
    body = body.encode() if isinstance(body, str) else body
    return Page(
        Visit(url), Capture(url, 0, 200, headers=[(b"content-type", content_type.encode())], body=body), Settings()
    )


def read(*arguments):
    return page(*arguments).document


def zipped(parts):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return output.getvalue()


def xml(root, inside):
    return f"<{root} {SPACES}>{inside}</{root}>"


def relations(**targets):
    """Each is named for its type, with perhaps a digit after it."""
    links = (
        f'<Relationship Id="{name}" Type="{RELATIONS}/{name.rstrip("123")}" Target="{target}"'
        + (' TargetMode="External"/>' if ":" in target else "/>")
        for name, target in targets.items()
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{"".join(links)}</Relationships>'


def ooxml(main, content, parts):
    return zipped({"_rels/.rels": relations(officeDocument=main), main: content} | parts)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, look=""):
    return f"<w:p><w:pPr>{look}</w:pPr>{text if text.startswith('<') else run(text)}</w:p>"


def docx(body, parts=None):
    return ooxml("word/document.xml", xml("w:document", f"<w:body>{body}</w:body>"), parts or {})


def xlsx(rows, after="", parts=None):
    book = xml("workbook", '<sheets><sheet name="Prices" sheetId="1" r:id="worksheet"/></sheets>')
    own = {
        "xl/_rels/workbook.xml.rels": relations(worksheet="worksheets/1.xml", styles="styles.xml"),
        "xl/worksheets/1.xml": xml("worksheet", f"<sheetData>{rows}</sheetData>{after}"),
    }
    return ooxml("xl/workbook.xml", book, own | (parts or {}))


def pptx(title, text, notes, times=1):
    def slide(root, **shapes):
        inside = "".join(
            f'<p:sp><p:nvSpPr><p:nvPr><p:ph type="{kind}"/></p:nvPr></p:nvSpPr>'
            f"<p:txBody><a:p><a:r><a:t>{words}</a:t></a:r></a:p></p:txBody></p:sp>"
            for kind, words in shapes.items()
        )
        return xml(root, f"<p:cSld><p:spTree>{inside}</p:spTree></p:cSld>")

    parts = {
        "ppt/_rels/presentation.xml.rels": relations(slide="slides/1.xml"),
        "ppt/slides/1.xml": slide("p:sld", title=title, body=text),
        "ppt/slides/_rels/1.xml.rels": relations(notesSlide="../notes.xml"),
        "ppt/notes.xml": slide("p:notes", body=notes),
    }
    slides = '<p:sldId id="256" r:id="slide"/>' * times
    return ooxml("ppt/presentation.xml", xml("p:presentation", f"<p:sldIdLst>{slides}</p:sldIdLst>"), parts)


def odf(kind, body, styles="", parts=None):
    inside = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    inside += f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    own = {
        "mimetype": f"application/vnd.oasis.opendocument.{kind}",
        "content.xml": xml("office:document-content", inside),
    }
    return zipped(own | (parts or {}))


def epub(*chapters, parts=None):
    """The chapters are stored in the reverse of their order."""
    numbers = range(len(chapters))
    book = (
        f"<package {DUBLIN_CORE}><metadata><dc:title>Webs</dc:title><dc:creator>Ann Lee</dc:creator></metadata>"
        + "".join(f'<item id="c{n}" href="part%20{n}.xhtml"/>' for n in reversed(numbers))
        + "".join(f'<itemref idref="c{n}"/>' for n in numbers)
        + "</package>"
    )
    own = {
        "mimetype": media.EPUB,
        "META-INF/container.xml": '<container><rootfile full-path="book/all.opf"/></container>',
        "book/all.opf": book,
    }
    for n in reversed(numbers):
        own[f"book/part {n}.xhtml"] = f"<html><head><title/></head><body>{chapters[n]}</body></html>"
    return zipped(own | (parts or {}))


def at(x, y, text, size=10, font="F"):
    """Text on a page of a PDF. Font B is bold, and M monospaced."""
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET\n"


SCAN = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def drawn(*pages, trailer=""):
    """A PDF with these content streams. Readers rebuild the table of offsets that it lacks."""
    fonts = {"F": "Helvetica", "B": "Helvetica-Bold", "M": "Courier"}
    resources = "".join(f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}>>" for key, name in fonts.items())
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 600 800]/Resources<</Font<<{resources}>>>>>>",
        "<</Title(Jumping  spiders)/Author(Ann Lee)/CreationDate(D:20260304100000+01'00')>>",
        f"<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>",
    ]
    for stream in pages:
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body = "".join(f"{number} 0 obj\n{source}\nendobj\n" for number, source in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 3 0 R{trailer}>>\n%%EOF".encode()


def pdf(text):
    return drawn(at(20, 100, text))
