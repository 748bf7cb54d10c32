"""Finds the actions that a URL names in its path or its query."""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

from salticid.web import urls
from salticid.web.actions import commands
from salticid.web.actions.commands import OBJECTS, SMALL_WORDS, Action, Command, Doubt, Effect, word_set, words

_ID = re.compile(r"\d+|(?=.*\d)[\da-f-]{8,}|[a-z]{1,4}[-_]\d+", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATED = re.compile(r"/(?:19|20)\d\d/[01]\d(?:/[0-3]\d)?/")
_EXTENSION = re.compile(r"\.([a-z]\w{0,4})$", re.IGNORECASE)
_SCRIPTS = word_set("php asp aspx ashx jsp jspa cgi pl cfm do py")
_DOCUMENTS = word_set("html htm xhtml shtml json xml")  # Most are files, but a program may answer for one.
_FILES = word_set(
    """md mdx txt rst yaml yml js mjs css map wasm pdf doc docx odt svg png jpg jpeg gif webp avif ico woff woff2 ttf
    mp3 mp4 webm zip gz"""
)
_MANUALS = word_set("doc docs documentation manual man reference ref help guide guides tutorial tutorials")
# In these folders a verb is what a page is about.
_SUBJECTS = _MANUALS | word_set("wiki glossary dictionary tag tags category author blog news")
_REFERENCES = _MANUALS | word_set("api cli commands")
_CONSOLES = word_set("admin administrator administration adm admincp modcp mcp acp backend settings preferences prefs")
_ACTION_KEYS = word_set("action act do op cmd command operation task func")
_MODE_KEYS = word_set("mode a sa method type how dir direction route r")
_READING = word_set(
    """view show list listing display read get index browse search find query history diff log print printpage download
    export raw render info detail details feed rss atom profile recent stats calendar help main home default login
    load more next prev previous"""
)
# What these hold is not done, but searched for, sorted by or returned to.
_INERT_KEYS = re.compile(
    r"q|s|search|query|term|keywords?|tags?|category|status|state|highlight|from|next|continue|ref|referr?er|back|url"
    r"|order|order_?by|destination|came_from|.*(?:return|redirect|filter).*|(?:sort|utm_).*"
)
_ROUTE_KEYS = ("q", "s", "url")  # Or they hold the path, as in `?q=node/3/delete`.
_NEUTRAL_KEYS = word_set("page lang hl locale language v ver version view tab _rsc amp title")
_MOST_COMMANDS = 10  # That are looked at in one path.


class Address(NamedTuple):
    segments: list[str]  # Of the path, the last without its extension.
    extension: str
    pairs: list[tuple[str, str]]  # Of the query, with the keys in snake case.
    has_arguments: bool  # Something in the query could be acted on.
    has_id_argument: bool

    @property
    def is_file(self) -> bool:
        """A static one, such as a script or an image."""
        return self.extension in _FILES

    @property
    def is_document(self) -> bool:
        return self.extension in _DOCUMENTS

    @property
    def has_id(self) -> bool:
        return self.has_id_argument or any(map(_ID.fullmatch, self.segments))


def query_pairs(url: str) -> Iterator[tuple[str, str]]:
    for pair in filter(None, re.split("[&;]", urls.target(url).partition("?")[2])):
        key, _, value = pair.partition("=")
        yield unquote_plus(key), unquote_plus(value)


@lru_cache(maxsize=512)
def parse(url: str) -> Address:
    path, extension = unquote(re.sub(";[^/]*", "", urls.path(url))), ""
    if (found := _EXTENSION.search(path)) and (ending := found[1].lower()) in _SCRIPTS | _DOCUMENTS | _FILES:
        path, extension = path[: found.start()], ending
    pairs = [(commands.CAMEL_HUMP.sub("_", key).lower(), value) for key, value in query_pairs(url)]
    arguments = [(key, value) for key, value in pairs if key not in _NEUTRAL_KEYS and not _INERT_KEYS.fullmatch(key)]
    has_id = any(
        _ID.fullmatch(value) and (key.endswith("id") or len(key) == 1 or key in OBJECTS or key in SMALL_WORDS)
        for key, value in arguments
    )
    return Address(list(filter(None, path.split("/"))), extension, pairs, bool(arguments), has_id)


@lru_cache(maxsize=8192)
def may_have_actions(url: str) -> bool:
    """False for most URLs, and much quicker than `actions_in`."""
    target = urls.target(url)
    return "?" in target or bool(commands.effects(unquote(target)))


@lru_cache(maxsize=1024)  # A link is judged when it is found, and again when its turn comes.
def actions_in(url: str, *, is_control: bool = False, is_titled: bool = False, known: int = 0) -> list[Action]:
    """`is_control` says that the link does something, so that a verb needs no object. `is_titled` says that its label
    is a title, as of a page. The first `known` segments of the path have proved harmless.
    """
    address = parse(url)
    names = address.segments[:-1] if address.is_file else address.segments
    found = ((index, commands.parse(name.rpartition(":")[2])) for index, name in enumerate(names))  # `Special:Logout`
    candidates = itertools.islice(((index, command) for index, command in found if command), _MOST_COMMANDS)
    is_dated = bool(_DATED.search(url))
    in_path = (
        _in_segment(address, index, command, is_control, is_titled, is_dated)
        for index, command in candidates
        if index >= known or _has_id_first(address.segments[index + 1 :])
    )
    return [*_in_query(address), *filter(None, in_path)]


def _in_segment(
    address: Address, index: int, command: Command, is_control: bool, is_titled: bool, is_dated: bool
) -> Action | None:
    before, segment, after = address.segments[:index], address.segments[index], address.segments[index + 1 :]
    if commands.adds_to_basket(command, before) and (after or address.has_arguments):
        return Action(segment, Effect.BUY, is_plain=True)
    parent = before[-1].lower() if before else ""
    is_versioned = command.unknown and address.is_document  # As in `/16/sql-delete.html`.
    follows_id = bool(_ID.fullmatch(parent)) and not is_dated and not is_versioned
    has_own_id = any(piece.isdigit() and not _YEAR.fullmatch(piece) for piece in segment.split("-"))
    has_id = follows_id or has_own_id or address.has_id_argument or _has_id_first(after)
    is_aimed = is_control or has_id or (address.has_arguments and not command.doubt)

    if command.effect is not Effect.LOG_OUT or command.unknown:
        if command.doubt is Doubt.ALSO_A_PAGE and is_titled and not follows_id:
            return None
        is_bare = not (is_aimed or address.has_arguments or address.extension in _SCRIPTS)
        if is_bare and _is_a_name(command, segment, parent, after, is_dated, address):
            return None
    if command.doubt is Doubt.ALSO_A_PAGE and command.effect is not Effect.VOTE:
        is_aimed = is_control or follows_id
    if "-" in parent and not command.doubt and _REFERENCES.isdisjoint(map(str.lower, before)):
        is_aimed = True  # It acts on what the slug before it names.
    is_short = len(command.words) <= 2 and (not command.unknown or address.has_id_argument)
    return command.action(is_aimed and is_short and (has_id or parent not in _SUBJECTS))


def _has_id_first(segments: Sequence[str]) -> bool:
    """Whether an id comes before any word that names something else, as in `up/3` but not `page/3`."""
    is_filler = (OBJECTS | SMALL_WORDS | {"id"}).difference({"page"}).__contains__
    return bool(_ID.fullmatch(next(itertools.filterfalse(is_filler, map(str.lower, segments[:4])), "")))


def _is_a_name(
    command: Command, segment: str, parent: str, after: Sequence[str], is_dated: bool, address: Address
) -> bool:
    """Whether a segment with nothing to act on more likely names a page or a section."""
    if is_dated and (command.effect is not Effect.REMOVE or command.unknown):  # A post, as in `/2020/05/vote`.
        return True
    if parent in _SUBJECTS and segment[0].isupper() and ":" not in segment:  # `/wiki/Vote`
        return True
    if command.unknown:  # `/new-york`, `/sql-delete.html`
        return bool(command.doubt) or address.is_document
    is_subject = parent in _SUBJECTS and command.words[0] not in ("new", "add")
    return bool(command.doubt) and (is_subject or len(after) > 1)  # `/tag/lock`, `/buy/wines/red`


def _in_query(address: Address) -> Iterator[Action]:
    for key, value in address.pairs:
        pair = f"{key}={value}"
        if (command := commands.parse(key)) and not (command.unknown and command.doubt):
            if commands.adds_to_basket(command, address.segments[-3:]):
                yield Action(pair, Effect.BUY, is_plain=True)
            has_object = not command.doubt or (command.doubt is Doubt.AMBIGUOUS and bool(_ID.fullmatch(value)))
            yield command.action(has_object and not command.unknown)._replace(name=pair)
        yield from (action._replace(name=pair) for action in _in_value(address, key, value))


def _in_value(address: Address, key: str, value: str) -> Iterator[Action]:
    last_word = (words(key) or [""])[-1]  # As in `@action` and `shop[action]`.
    names_action, names_mode = last_word in _ACTION_KEYS, last_word in _MODE_KEYS
    steps = re.split("[/:]", value)[:_MOST_COMMANDS] if "://" not in value else []
    found = [command for command in map(commands.parse, steps) if command]
    is_route = key in _ROUTE_KEYS and "/" in value and " " not in value
    if (_INERT_KEYS.fullmatch(key) and not is_route) or (key == "title" and len(steps) == 1):
        found = [command for command in found if command.effect is Effect.LOG_OUT and key in _ROUTE_KEYS]
    for command in found:
        if names_action or names_mode or not command.doubt:
            if commands.adds_to_basket(command, [*address.segments[-3:], *steps]):
                yield Action(value, Effect.BUY, is_plain=True)
            if names_action and not (command.doubt or command.unknown):  # Even `do=edit` may lock a wiki's page.
                yield Action(value, command.effect, is_plain=True)
            has_id = address.has_id_argument or any(map(_ID.fullmatch, steps))
            yield command.action(names_action or has_id or (names_mode and not command.doubt))
    if names_action and value and not found and not _only_reads(value):
        yield Action(value, Effect.CHANGE, is_plain=False)  # It says that it is an action, if not which.


def _only_reads(action: str) -> bool:
    found = words(action)
    has_verb = not _READING.isdisjoint(found) or action.lower().startswith(("view", "show", "list", "get"))
    return has_verb or OBJECTS.issuperset(found)


def console_in(url: str, known: int = 0) -> str | None:
    """The segment that leads into a site's administration or settings, where opening a screen can make a draft."""
    for segment in parse(url).segments[known:]:
        found = words(segment)
        if not _SUBJECTS.isdisjoint(found):
            return None
        is_alone = all(len(word) <= 2 or word in _CONSOLES or word in OBJECTS for word in found)
        if not _CONSOLES.isdisjoint(found) and (is_alone or segment.lower().startswith("admin_")):
            return segment
    return None
