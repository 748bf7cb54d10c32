"""A frame that holds its own HTML, in `srcdoc` or a `data:` URL, becomes a `<div>` with that content."""

from salticid.errors import FetchError
from salticid.extract.nodes import Tree, attributes_of, element, parse
from salticid.web import embeds, nesting

_MOST_NESTING = 2000  # Of elements, in the frame.


def normalize(tree: Tree, levels: int = embeds.MOST_NESTING) -> None:
    frames = [frame for tag in ("iframe", "embed", "object") for frame in tree.find_all(tag)] if levels else []
    for frame in frames:
        if not (markup := embeds.inline_markup(attributes_of(frame))):
            continue
        try:
            nesting.check(markup.encode(errors="replace"), _MOST_NESTING)
        except FetchError:
            continue
        normalize(inner := parse(markup), levels - 1)
        if body := inner.find("body"):
            frame.replace_with(element("div", {}, *body))
