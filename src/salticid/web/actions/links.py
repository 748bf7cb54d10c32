"""What a page's labels and markup say about whether following a link changes something."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

from salticid.web import urls
from salticid.web.actions import addresses, commands, tokens
from salticid.web.actions.commands import ARTICLES, Action, Command, Doubt, Effect, words
from salticid.web.actions.signs import Signs as Signs
from salticid.web.link_extractor import Anchor, Outline

_SCRIPTED_METHOD = re.compile(r"(?:data-)?hx-(post|put|patch|delete)")
_ASKS_FIRST = re.compile(r"confirm|\breturn\s+[\w.]+\(", re.IGNORECASE)  # A function decides whether to go on.
_MARKED = re.compile(rb"nofollow|confirm|method|hx-|onclick")
_ICON_NAMES = re.compile(r"""(?:class|src|href)=["']?([^"'>]*)""")
_WORD = re.compile(r"[^\W\d_]{2}|[\u3040-\ud7af]")
_VARIABLE = re.compile(r"(?<![^/?&=])[^/?&=\d-]*+[\d-][^/?&=]*+")  # A whole part of a URL, with a digit or a hyphen.
_MOST_ICON_WORDS = 4


class LinkSigns:
    """Of one page. The work is done for each URL as it is asked about, since most links are known already."""

    def __init__(self, outline: Outline, url: str) -> None:
        self._outline, self._url, self._site = outline, url, urls.site(url)
        self._listed: dict[str, bool] = {}

    def of(self, url: str, otherwise: Anchor | str = "") -> Signs:
        """`otherwise` is the element or the label of a link that is no `<a href>`, as when a script follows it."""
        if urls.site(url) != self._site:
            return Signs.NONE  # One site cannot speak for another's pages.
        link = Anchor({}, otherwise, "") if isinstance(otherwise, str) else otherwise
        is_labelled = _WORD.search(link.text) and not commands.parse(link.text, is_label=True)
        if is_labelled and not link.attributes and not self._outline.tags_match(url, _MARKED):
            signs = Signs.ORDINARY  # Most links are, and so need not be parsed.
        else:
            signs = Signs.NONE
            for anchor in self._outline.anchors(url) or [link]:
                signs |= self._of_anchor(anchor, url)
        return signs | Signs.TOKEN if self.has_token(url) else signs

    def has_token(self, url: str) -> bool:
        values = tokens.random_values(urls.target(url))
        return bool(values) and not self.tokens.isdisjoint(values)

    @cached_property
    def tokens(self) -> set[str]:
        return tokens.of_page(self._outline, self._url)

    def _of_anchor(self, anchor: Anchor, url: str) -> Signs:
        signs, command = of_label(anchor.text, url), commands.parse(anchor.text, is_label=True)
        if command and len(command.words) > 1 and Signs.LOG_OUT not in signs and self._is_listed(_shape(url)):
            signs = Signs.IN_A_LIST if command.unknown else Signs.IN_A_LIST | signs & Signs.ACTION
        signs |= _of_attributes(anchor)
        if _WORD.search(anchor.text):
            return signs if signs & ~Signs.IN_A_LIST else signs | Signs.ORDINARY
        for hint in _hints(anchor):
            signs |= of_label(hint, url)
        return signs

    def _is_listed(self, shape: str) -> bool:
        """Whether the links to URLs of a shape mostly have titles of their own, as threads and issues do."""
        if shape not in self._listed:
            labels = self._labels_by_shape[shape]
            plain = sum(" " in label and not commands.parse(label, is_label=True) for label in labels)
            self._listed[shape] = plain >= 2 and 2 * plain > len(labels)
        return self._listed[shape]

    @cached_property
    def _labels_by_shape(self) -> dict[str, set[str]]:
        labels: dict[str, set[str]] = defaultdict(set)
        for url, label in self._outline.links().items():
            labels[_shape(url)].add(label)
        return labels


@lru_cache(maxsize=2048)  # The pages of a site share most of their links.
def _shape(url: str) -> str:
    return _VARIABLE.sub("*", urls.target(url))


def _of_attributes(anchor: Anchor) -> Signs:
    signs = Signs.NONE
    for name, value in anchor.attributes.items():
        scripted = _SCRIPTED_METHOD.fullmatch(name)
        method = scripted[1] if scripted else value.strip().lower() if name.endswith("method") else ""
        if method in ("post", "put", "patch", "delete"):
            signs |= Signs.METHOD | Signs.PLAIN_ACTION if method == "delete" else Signs.METHOD
        if "confirm" in name or (name in ("onclick", "class") and _ASKS_FIRST.search(value)):
            signs |= Signs.CONFIRMATION
        if name == "rel" and "nofollow" in value.lower().split():
            signs |= Signs.NOFOLLOW
    return signs


def _hints(anchor: Anchor) -> Iterator[str]:
    """What stands in for the label of a link that shows only an icon or a number."""
    yield from (anchor.attributes.get(name, "") for name in ("title", "aria-label"))
    if not anchor.text.isdigit():
        for name in " ".join([anchor.attributes.get("class", ""), *_ICON_NAMES.findall(anchor.inner)]).split():
            if len(found := words(name.rpartition("/")[2])) <= _MOST_ICON_WORDS:
                yield from filter(commands.is_command, found)


@lru_cache(maxsize=2048)  # A link that looks like an action is looked at on each page that has it.
def of_label(label: str, url: str) -> Signs:
    action = _action_in(label, addresses.parse(url)) if label else None
    if action is None:
        return Signs.NONE
    signs = Signs.ACTION | Signs.PLAIN_ACTION if action.is_plain else Signs.ACTION
    return signs | Signs.LOG_OUT if action.effect is Effect.LOG_OUT else signs


def _action_in(label: str, address: addresses.Address) -> Action | None:
    command = commands.parse(label, is_label=True)
    if command and commands.adds_to_basket(command):
        return Action(label, Effect.BUY, is_plain=address.has_id or address.has_arguments)
    if command is None or (command.unknown and command.doubt):
        return None
    if command.effect is not Effect.LOG_OUT or command.unknown:
        is_page = command.doubt is Doubt.ALSO_A_PAGE and not address.has_id and not address.pairs
        if is_page or _repeats(command, address):
            return None
    if command.doubt or command.unknown:
        return command.action(address.has_id_argument)
    return command.action(address.has_id or address.has_arguments or label.lower() in address.segments[:-1])


def _repeats(label: Command, address: addresses.Address) -> bool:
    """Whether a label only repeats the page's name. That leaves it to the URL to say whether it is an action."""
    said = set(label.words) - ARTICLES
    slack = address.is_document  # As "DELETE" names `sql-delete.html`.
    last = [segment for segment in address.segments[-2:] if not segment.isdigit()][-1:]
    for name in [*last, *(value for key, value in address.pairs if key == "title")]:
        named = {word for word in words(name) if not word.isdigit()} - ARTICLES
        if said <= named and len(named - said) <= slack:
            return True
    return False
