"""Takes out the site's menus before the page is read. They have most of a typical page's elements."""

from itertools import accumulate

from turbohtml import Element

from salticid.extract.nodes import Tree, ancestors, first_match

_CONTENT = frozenset({"article", "main"})
_LEAST_REST = 500  # With less text than this beside them, the menus may be what the page has to say.


def remove(tree: Tree) -> None:
    menus, last = [], None
    for menu in tree.find_all("nav"):
        is_outermost = not any(node.tag in _CONTENT or node == last for node in ancestors(menu))
        if is_outermost and not first_match(menu, "article, h1, main, pre"):  # Or its end tag is missing.
            menus.append(menu)
            last = menu
    size = sum(len(text) for menu in menus for text in menu.stripped_strings)
    if size and (body := tree.find("body")) and _has_more_text(body, size + max(_LEAST_REST, size / 10)):
        for menu in menus:
            menu.decompose()


def _has_more_text(node: Element, size: float) -> bool:
    return any(total > size for total in accumulate(map(len, node.stripped_strings)))
