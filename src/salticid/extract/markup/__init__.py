"""Rewrites the many ways in which sites mark up formulas, code, footnotes, tabs, frames and images into one way each.

The reader then needs to know only plain HTML. Each module's docstring says what it leaves in the tree.
"""

from salticid.extract.markup import code, footnotes, frames, headings, images, maths, menus, own_address, tabs
from salticid.extract.nodes import Tree


def normalize(tree: Tree, url: str | None = None) -> None:
    """`url` is given for a whole page, and not for a piece of one."""
    frames.normalize(tree)
    maths.normalize(tree)
    for node in [*tree.find_all("script"), *tree.find_all("style")]:
        node.decompose()  # Or they would count as the text of the elements around them.
    if url is not None:
        own_address.remove(tree, url)
        menus.remove(tree)
    for construct in (images, code, tabs, headings, footnotes):
        construct.normalize(tree)
