"""The URLs that a GET form leads to, if a visitor only has to choose: from lists, radio buttons, boxes and buttons.

Also those of a search form, for given words.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote_plus

from turbohtml import Element

from salticid.web import urls
from salticid.web.encoding import codec_of

TAGS = ("form", "input", "select", "button", "textarea")

_MOST_ACTIONS = 100  # Of one form's buttons.
_CHOSEN = frozenset({"hidden", "radio", "checkbox", "submit", "image", "button", "reset"})  # The rest are typed in.
_SEARCH_BOX = (
    "[type=search i], [role=searchbox], search *, [role=search] *,"
    " [name=q], [name=s], [name*=search i], [name^=query i], [name^=keyword i]"
)
_GUARDS = re.compile(r"confirm|method|hx-(?:post|put|patch|delete)", re.IGNORECASE)


class Choice(NamedTuple):
    pairs: tuple[tuple[str, str], ...]  # What it adds to the query.
    label: str = ""
    is_button: bool = False


class Submission(NamedTuple):
    url: str
    labels: tuple[str, ...]  # Of what was chosen.
    button: str  # Its label.


class Form(NamedTuple):
    action: str  # Without a query.
    fields: tuple[tuple[Choice, ...], ...]  # In the order of the query. A hidden field has one choice.
    encoding: str
    is_guarded: bool  # It asks for confirmation, or a script sends it by another method.

    @property
    def size(self) -> int:
        return math.prod(map(len, self.fields))

    def submissions(self) -> Iterator[Submission]:
        """Every combination of choices, lazily. The first ones try each choice once."""
        seen = set()
        for choices in itertools.chain(self._one_at_a_time(), itertools.product(*self.fields)):
            if choices not in seen:
                seen.add(choices)
                pairs = (pair for choice in choices for pair in choice.pairs)
                query = "&".join(f"{self._escaped(name)}={self._escaped(value)}" for name, value in pairs)
                labels = tuple(choice.label for choice in choices if choice.label and not choice.is_button)
                button = next((choice.label for choice in choices if choice.is_button), "")
                yield Submission(f"{self.action}?{query}" if query else self.action, labels, button)

    def _one_at_a_time(self) -> Iterator[tuple[Choice, ...]]:
        """Not from what is selected, so that the form gives the same URLs on each of its own results."""
        firsts = tuple(field[0] for field in self.fields)
        for place, field in enumerate(self.fields):
            for choice in field[1:] if place else field:
                yield (*firsts[:place], choice, *firsts[place + 1 :])

    def _escaped(self, text: str) -> str:
        codec = "utf-8" if self.encoding.startswith("utf-16") else codec_of(self.encoding)
        return quote_plus(text, safe="*", encoding=codec, errors="xmlcharrefreplace")


def may_be_chosen(form: Element) -> bool:
    """False for the forms of most pages, which post or search, and much quicker than `read`."""
    return _lower(form, "method") != "post" and not any(map(_is_typed, form.iter_elements(("input", "textarea"))))


def read(
    elements: Iterable[Element],
    url: str,
    resolve: Callable[[str], str | None],
    encoding: str,
    queries: Sequence[str] = (),
) -> Iterator[Form]:
    """`elements` are the page's of `TAGS`, in order. With `queries` as choices, it reads the search forms."""
    for form, controls in _controls_by_form(elements).items():
        typed = list(filter(_is_typed, controls))
        if not (_is_search_box(typed) if queries else not typed):
            continue
        controls = [control for control in controls if control.attr("disabled") is None]
        for (method, action), buttons in itertools.islice(_buttons_by_target(form, controls).items(), _MOST_ACTIONS):
            target = resolve(action) if action.strip() and action[0] != "#" else url
            fields = _fields(controls, buttons)
            if queries:  # The rest of the form keeps its first choices.
                box = tuple(Choice(((typed[0].attr("name") or "", query),)) for query in queries)
                fields = (box, *(field[:1] for field in fields if field))
            is_usable = bool(queries) or (all(fields) and _is_usable(fields, buttons, action))
            if target and method not in ("post", "dialog") and is_usable:
                address = urls.without_route(target).partition("?")[0]
                charset = "utf-8" if "utf-8" in _lower(form, "accept-charset") else encoding
                yield Form(address, fields, charset, any(map(_is_guarded, (form, *buttons))))


def _is_search_box(typed: Sequence[Element]) -> bool:
    """Whether all that a form has to type in is one box, for words to search for."""
    if len(typed) != 1 or not typed[0].attr("name"):
        return False
    return _type_of(typed[0]) in ("search", "text") and typed[0].matches(_SEARCH_BOX)


def _controls_by_form(elements: Iterable[Element]) -> dict[Element, list[Element]]:
    elements = list(elements)
    by_id = {element.attr("id"): element for element in elements if element.tag == "form"}
    found: dict[Element, list[Element]] = {}
    emptied = None  # A parser closes a form that starts between the rows of a table, but its controls still count.
    for element in elements:
        if element.tag == "form":
            emptied = element if element.closest("table") and not element.children else None
            continue
        name = element.attr("form")
        owner = by_id.get(name) if name is not None else element.closest("form")
        if owner := emptied if owner is None and name is None and element.closest("table") else owner:
            found.setdefault(owner, []).append(element)
    return found


def _type_of(control: Element) -> str:
    if control.tag == "button":
        return _lower(control, "type") or "submit"
    return (_lower(control, "type") or "text") if control.tag == "input" else control.tag


def _is_typed(control: Element) -> bool:
    return control.tag != "select" and _type_of(control) not in _CHOSEN and control.attr("disabled") is None


def _buttons_by_target(form: Element, controls: Sequence[Element]) -> dict[tuple[str, str], list[Element]]:
    """A button may have a method and an action of its own. A form with no button is sent by a script."""
    method, action = _lower(form, "method"), form.attr("action") or ""
    found: dict[tuple[str, str], list[Element]] = {}
    for button in controls:
        if _type_of(button) in ("submit", "image"):
            target = _lower(button, "formmethod") or method, button.attr("formaction") or action
            found.setdefault(target, []).append(button)
    return found or {(method, action): []}


def _fields(controls: Sequence[Element], buttons: Sequence[Element]) -> tuple[tuple[Choice, ...], ...]:
    fields: dict[object, list[Choice]] = {}
    pressed = set(buttons)
    for control in controls:
        name, kind, value = control.attr("name") or "", _type_of(control), control.attr("value")
        if control in pressed:
            pairs = ((name, value or ""),) if name and kind == "submit" else ()
            fields.setdefault("buttons", []).append(Choice(pairs, _button_label(control), is_button=True))
        elif not name:
            continue
        elif kind == "select":
            fields[control] = list(_options(control, name))
        elif kind == "hidden":
            fields[control] = [Choice(((name, value or ""),))]
        elif kind in ("radio", "checkbox"):
            choice = Choice(((name, "on" if value is None else value),), _label_around(control))
            if kind == "radio":
                fields.setdefault((kind, name), []).append(choice)
            else:
                fields[control] = [Choice(()), choice]
    # Alone, a list's empty option is a prompt. Beside other choices it may stand for "any".
    varying = [key for key, choices in fields.items() if len(choices) > 1]
    if len(varying) == 1 and isinstance(only := varying[0], Element) and only.tag == "select":
        fields[only] = [choice for choice in fields[only] if choice.pairs[0][1]]
    return tuple(tuple(dict.fromkeys(choices)) for choices in fields.values())


def _options(select: Element, name: str) -> Iterator[Choice]:
    for option in select.select("option:not([disabled], optgroup[disabled] > *)"):
        label, value = _collapsed(option.text), option.attr("value")
        yield Choice(((name, label if value is None else value),), label)


def _is_usable(fields: Sequence[Sequence[Choice]], buttons: Sequence[Element], action: str) -> bool:
    """Whether a visitor has something to choose or to press, and that leads somewhere."""
    choices = [choice for field in fields for choice in field]
    has_control = bool(buttons) or any(choice.label for choice in choices) or len(choices) > len(fields)
    return has_control and (bool(action.strip("# ")) or any(choice.pairs for choice in choices))


def _button_label(button: Element) -> str:
    labels = button.text, *map(button.attr, ("aria-label", "alt", "value", "title"))
    return next(filter(None, (_collapsed(label or "") for label in labels)), "")


def _label_around(control: Element) -> str:
    label = control.closest("label")
    return _collapsed(label.text) if label else ""


def _is_guarded(element: Element) -> bool:
    names = (name for name in element.attrs if name not in ("method", "formmethod"))
    return bool(_GUARDS.search(" ".join(names))) or "confirm" in _lower(element, "onsubmit") + _lower(
        element, "onclick"
    )


def _lower(element: Element, attribute: str) -> str:
    return (element.attr(attribute) or "").strip().lower()


def _collapsed(text: str) -> str:
    return " ".join(text.split())[:100]
