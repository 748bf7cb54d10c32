"""The ways in: HTML, plain text or PDF to a `Document`."""

from selectolax.lexbor import LexborHTMLParser

from salticid.content.document import Block, Document, Kind

VERSION = 0  # A cache key: raise it whenever the output changes.


def from_html(html: str, url: str, language: str | None = None) -> Document:
    tree = LexborHTMLParser(html)
    title = tree.css_first("title")
    tree.strip_tags(["script", "style", "nav"])
    blocks = from_text(tree.body.text() if tree.body else "").blocks
    return Document(blocks, title=" ".join(title.text().split()) if title else None, language=language)


def from_text(text: str, language: str | None = None) -> Document:
    parts = filter(None, map(str.strip, text.split("\n\n")))
    return Document(tuple(Block(Kind.PARAGRAPH, part, part) for part in parts), language=language)


def from_pdf(data: bytes) -> Document:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(data) as pdf:
            return from_text("\n\n".join(page.get_textpage().get_text_bounded() for page in pdf))
    except pypdfium2.PdfiumError as error:
        raise ValueError(f"unreadable PDF: {error}") from error
