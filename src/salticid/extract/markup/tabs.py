"""Each tab's label moves to the top of its panel, in bold, and every panel is shown."""

import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from itertools import islice

from turbohtml import Element

from salticid.extract.nodes import (
    Tree,
    ancestors,
    attribute,
    by_id,
    children,
    element,
    first_child,
    first_match,
    holds,
    neighbour,
    siblings,
    spaced_text,
)

_LABELS = (
    "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], label[for], "
    "[class*=tabs] > button, [class*=tab-] > button, [class*=tabs] > li > a[href^='#']"
)
_REFERENCES = ("aria-controls", "data-bs-target", "data-target", "href")
_PANEL = re.compile(r"tab|pane", re.IGNORECASE)
_LONGEST_LABEL = 100
_MOST_TABS = 50
_MOST_WRAPPERS = 3

Targets = Callable[[], Mapping[str, Element]]


def normalize(tree: Tree) -> None:
    targets: Targets = cache(partial(by_id, tree))
    strips: dict[Element, list[Element]] = {}
    for label in tree.select(_LABELS):
        if label.tag != "label" or _is_radio(targets().get(attribute(label, "for"))):
            around = (node for node in islice(ancestors(label), 2) if node.tag != "li")
            if strip := next(around, None):
                strips.setdefault(strip, []).append(label)
    for strip, labels in strips.items():
        if len(labels) <= _MOST_TABS:
            for label, panel in zip(labels, _panels(strip, labels, targets), strict=False):
                _show(label, panel)


def _is_radio(control: Element | None) -> bool:
    return control is not None and attribute(control, "type") == "radio"


def _panels(strip: Element, labels: list[Element], targets: Targets) -> list[Element]:
    """Those that the labels name, else the one after each label, else as many alike after the strip of labels."""
    named = [panel for label in labels if (panel := _named(label, targets))]
    if len(set(named)) == len(labels):
        return named
    after = [node for node in map(neighbour, labels) if isinstance(node, Element) and _is_panel(node)]
    if len(after) == len(labels):
        return after
    for node in (strip, *islice(ancestors(strip), _MOST_WRAPPERS - 1)):
        if following := [other for other in islice(siblings(node), _MOST_TABS + 1) if isinstance(other, Element)]:
            for group in (following, children(following[0])):
                if len(panels := list(filter(_is_panel, group))) == len(labels):
                    return panels
            is_tabs = _PANEL.search(attribute(strip, "class") + attribute(strip, "role"))
            return group if is_tabs and len(group) == len(labels) and all(one.tag == "div" for one in group) else []
    return []


def _named(label: Element, targets: Targets) -> Element | None:
    names = filter(None, (attribute(label, name).rpartition("#")[2] for name in _REFERENCES))
    return next(filter(None, (targets().get(name) for name in names)), None)


def _is_panel(node: Element) -> bool:
    if node.tag not in ("div", "section") and "-" not in node.tag:
        return False
    return _PANEL.search(attribute(node, "role") + attribute(node, "class")) is not None


def _show(label: Element, panel: Element) -> None:
    text = " ".join(spaced_text(label).split())
    if len(text) > _LONGEST_LABEL or holds(label, panel) or holds(panel, label):
        return
    panel.attrs["role"] = "tabpanel"
    if first_match(label, "h1, h2, h3, h4, h5, h6"):  # An accordion, whose labels are in place.
        return
    if text and (first := first_child(panel)):
        first.insert_before(element("p", {}, element("b", {}, text)))
    label.decompose()
