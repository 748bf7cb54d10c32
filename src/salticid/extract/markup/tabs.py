"""Each tab's label moves to the top of its panel, in bold, and every panel is shown."""

import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from salticid.extract.nodes import ancestors, attribute, by_id, children, element, holds, siblings

_LABELS = (
    "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], label[for], "
    "[class*=tabs] > button, [class*=tab-] > button, [class*=tabs] > li > a[href^='#']"
)
_REFERENCES = ("aria-controls", "data-bs-target", "data-target", "href")
_PANEL = re.compile(r"tab|pane", re.IGNORECASE)
_LONGEST_LABEL = 100
_MOST_TABS = 50
_MOST_WRAPPERS = 3

Targets = Callable[[], Mapping[str, LexborNode]]


def normalize(tree: LexborHTMLParser) -> None:
    targets: Targets = cache(partial(by_id, tree))
    strips: dict[int, tuple[LexborNode, dict[int, LexborNode]]] = {}
    for label in tree.css(_LABELS):
        if label.tag != "label" or _is_radio(targets().get(attribute(label, "for"))):
            around = (node for node in islice(ancestors(label), 2) if node.tag != "li")
            if strip := next(around, None):
                strips.setdefault(strip.mem_id, (strip, {}))[1][label.mem_id] = label
    for strip, found in strips.values():
        if len(labels := list(found.values())) <= _MOST_TABS:
            for label, panel in zip(labels, _panels(strip, labels, targets), strict=False):
                _show(tree, label, panel)


def _is_radio(control: LexborNode | None) -> bool:
    return control is not None and attribute(control, "type") == "radio"


def _panels(strip: LexborNode, labels: list[LexborNode], targets: Targets) -> list[LexborNode]:
    """Those that the labels name, else the one after each label, else as many alike after the strip of labels."""
    named = [panel for label in labels if (panel := _named(label, targets))]
    if len({panel.mem_id for panel in named}) == len(labels):
        return named
    after = [node for label in labels for node in islice(siblings(label), 1) if _is_panel(node)]
    if len(after) == len(labels):
        return after
    for node in (strip, *islice(ancestors(strip), _MOST_WRAPPERS - 1)):
        if following := [other for other in islice(siblings(node), _MOST_TABS + 1) if other.is_element_node]:
            for group in (following, children(following[0])):
                if len(panels := list(filter(_is_panel, group))) == len(labels):
                    return panels
            is_tabs = _PANEL.search(attribute(strip, "class") + attribute(strip, "role"))
            return group if is_tabs and len(group) == len(labels) and all(one.tag == "div" for one in group) else []
    return []


def _named(label: LexborNode, targets: Targets) -> LexborNode | None:
    names = filter(None, (attribute(label, name).rpartition("#")[2] for name in _REFERENCES))
    return next(filter(None, (targets().get(name) for name in names)), None)


def _is_panel(node: LexborNode) -> bool:
    if node.tag not in ("div", "section") and "-" not in (node.tag or "")[1:]:
        return False
    return _PANEL.search(attribute(node, "role") + attribute(node, "class")) is not None


def _show(tree: LexborHTMLParser, label: LexborNode, panel: LexborNode) -> None:
    text = " ".join(label.text(separator=" ").split())
    if len(text) > _LONGEST_LABEL or holds(label, panel) or holds(panel, label):
        return
    panel.attrs["role"] = "tabpanel"
    if label.css_first("h1, h2, h3, h4, h5, h6"):  # An accordion, whose labels are in place.
        return
    if text and panel.first_child:
        panel.first_child.insert_before(element(tree, "p", {}, element(tree, "b", {}, text)))
    label.decompose()
