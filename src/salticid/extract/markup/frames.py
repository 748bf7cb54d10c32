"""A frame that holds its own HTML, in `srcdoc` or a `data:` URL, becomes a `<div>` with that content."""

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from salticid.errors import FetchError
from salticid.web import embeds, nesting

_MOST_NESTING = 2000  # Of elements, in the frame.
_SELECTOR = 'iframe[srcdoc], iframe[src^="data:"], embed[src^="data:"], object[data^="data:"]'


def normalize(tree: LexborHTMLParser, levels: int = embeds.MOST_NESTING) -> None:
    for frame in reversed(tree.css(_SELECTOR)) if levels else ():
        if not (markup := embeds.inline_markup(frame.attributes)):
            continue
        try:
            nesting.check(markup.encode(errors="replace"), _MOST_NESTING)
        except FetchError:
            continue
        inner = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
        normalize(inner, levels - 1)
        if inner.body:
            holder = inner.create_node("div")
            for child in list(inner.body.iter(include_text=True)):
                holder.insert_child(child)
            frame.replace_with(holder)
