"""Joins the views of one page, such as the pages of a list with no addresses, into one document."""

from collections import Counter

from selectolax.lexbor import LexborNode

from salticid.web import tree

_ROWS = frozenset({"li", "tr", "article", "dt", "dd"})
_LISTS = "table, ul, ol, article"
_NOT_CONTENT = "script, style, button, select, input, dialog, [role=dialog], [role=button]"
_DEEPEST = 100
_OPENING_WORDS = 12
_FEW_LETTERS = 25


class Graft:
    """A document that takes in what later views of it add. Nothing that it has is ever removed."""

    def __init__(self, markup: str, max_nesting: int) -> None:
        self._markup, self._max_nesting = markup, max_nesting
        self._tree = self._parse(markup)
        self._seen = _contents(self._view(markup))
        self._has_grown = False

    @property
    def markup(self) -> str:
        return (self._tree.html or "") if self._has_grown else self._markup

    def add(self, markup: str) -> bool:
        """Take in a view. False if it has nothing new."""
        old, new = self._tree.body, self._view(markup)
        is_added = old is not None and new is not None and self._graft(old, new, 0)
        self._seen |= _contents(new)
        self._has_grown |= is_added
        return is_added

    def ignore(self, markup: str) -> None:
        """Take nothing that this view has for new."""
        self._seen |= _contents(self._view(markup))

    def _parse(self, markup: str) -> tree.Tree:
        return tree.parse(markup.encode(errors="replace"), self._max_nesting)

    def _view(self, markup: str) -> LexborNode | None:
        parsed = self._parse(markup)
        for node in reversed(parsed.css(_NOT_CONTENT)):
            node.decompose()
        for row in reversed(parsed.css("tr, li")):
            if _is_pager(row):
                row.decompose()
        return parsed.body

    def _graft(self, old: LexborNode, new: LexborNode, depth: int) -> bool:
        """A new row goes after the last of its like. What is new in any other box goes into its counterpart."""
        fresh = [child for child in _children(new) if _content(child) not in self._seen]
        alike: dict[str, list[LexborNode]] = {}
        for child in _children(old):
            if not _is_pager(child):
                alike.setdefault(_kind(child), []).append(child)
        fresh_builds, old_builds = Counter(map(_build, fresh)), Counter(map(_build, _children(old)))
        is_added = False
        for child in reversed([one for one in fresh if _kind(one) in alike]):
            others = alike[_kind(child)]
            place = [one.mem_id for one in _children(new) if _kind(one) == _kind(child)].index(child.mem_id)
            counterpart = others[min(place, len(others) - 1)]
            is_one_more = old_builds[_build(child)] > 1 and _opening(child) != _opening(counterpart)
            is_repeated = fresh_builds[_build(child)] > 1 or is_one_more
            is_row = _is_plain_row(child) or (is_repeated and not _is_same_box(child, counterpart))
            if not is_row and depth < _DEEPEST and not _has_own_text(child):
                is_added |= self._graft(counterpart, child, depth + 1)
            elif is_row or not _is_remark(child):
                others[-1].insert_after(child)
                is_added = True
        for child in fresh:
            if _kind(child) not in alike and (_is_plain_row(child) or not _is_remark(child)):
                old.insert_child(child)
                is_added = True
        return is_added


def _children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def _kind(node: LexborNode) -> str:
    name = node.attrs.get("id") or ""
    is_numbered = any(map(str.isdigit, name))  # As the rows of a list are.
    return f"{node.tag} {'' if is_numbered or node.tag in _ROWS else name}"


def _build(node: LexborNode) -> tuple[str | None, ...]:
    """The same for the rows of a list."""
    classes = (node.attrs.get("class") or "").split()
    return _kind(node), *(classes or [str(child.tag) for child in _children(node)])[:1]


def _opening(node: LexborNode) -> list[str]:
    return node.text(separator=" ").split()[:_OPENING_WORDS]


def _is_same_box(node: LexborNode, earlier: LexborNode) -> bool:
    """Boxes that lay out a page may be as alike as rows. But one that holds a list keeps its ids or its heading."""
    if not (node.css_first(_LISTS) or _is_list(node)):
        return False
    ours, theirs = ({*(one.id for one in box.css("[id]")), _heading(box)} - {None} for box in (node, earlier))
    return not ours.isdisjoint(theirs)


def _is_list(node: LexborNode) -> bool:
    """Whether it is, or has in it, a box with several boxes that are alike."""
    inner = (Counter(_build(one) for one in _children(box) if _children(one)) for box in node.css("div, section"))
    return any(count > 1 for builds in inner for count in builds.values())


def _heading(node: LexborNode) -> str | None:
    heading = node.css_first("h1, h2, h3, h4")
    return heading.text() if heading else None


def _is_plain_row(node: LexborNode) -> bool:
    """Not one that holds a list, as in a layout made of tables."""
    return node.tag in _ROWS and all(inner.mem_id == node.mem_id for inner in node.css(_LISTS))


def _is_pager(row: LexborNode) -> bool:
    """A row that is only a few numbers, with scripts for links."""
    links = row.css("a[href^='javascript:'], a[href='#']") if row.tag in _ROWS else []
    return bool(links) and all(text.isdigit() or not text.isalnum() for text in row.text(separator=" ").split())


def _has_own_text(node: LexborNode) -> bool:
    return bool(node.text(deep=False).strip()) or node.tag == "a"


def _is_remark(node: LexborNode) -> bool:
    """Such as "Page 2 of 3", "No more results", or a pager's numbers."""
    return sum(map(str.isalpha, node.text())) < _FEW_LETTERS and not _addresses(node)


def _addresses(node: LexborNode) -> list[str]:
    return [href for link in node.css("a[href]") if (href := link.attrs.get("href") or "").startswith("http")]


def _content(node: LexborNode) -> int:
    return hash(("".join(node.text().split()), *_addresses(node)))


def _contents(body: LexborNode | None) -> set[int]:
    """Of every element, and of an empty one."""
    return {hash(("",)), *(map(_content, body.css("*")) if body else ())}
