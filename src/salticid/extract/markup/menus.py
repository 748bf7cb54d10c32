"""Takes out the site's menus before the page is read. They have most of a typical page's elements."""

from selectolax.lexbor import LexborHTMLParser

from salticid.extract.nodes import ancestors

_CONTENT = frozenset({"article", "main"})
_LEAST_REST = 500  # With less text than this beside them, the menus may be what the page has to say.


def remove(tree: LexborHTMLParser) -> None:
    menus, last = [], None
    for menu in tree.tags("nav"):
        is_outermost = not any(node.tag in _CONTENT or node.mem_id == last for node in ancestors(menu))
        if is_outermost and not menu.css_first("article, h1, main, pre"):  # Or its end tag is missing.
            menus.append(menu)
            last = menu.mem_id
    size = sum(len(menu.text(strip=True)) for menu in menus)
    if size and tree.body and len(tree.body.text(strip=True)) - size > max(_LEAST_REST, size / 10):
        for menu in menus:
            menu.decompose()
