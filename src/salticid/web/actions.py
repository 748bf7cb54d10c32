"""Finds the name of an action, such as "delete", in a link's label or in a URL.

A command is short and built around its verb: `mark-all-read`, "Delete this post". A title is longer, or has the words
of a sentence: "How to delete a file". An action is *plain* if it logs out, removes, buys or votes, and has something
to act on. Anything less only gives cause for suspicion.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import Enum, IntEnum
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

from salticid.web import action_words, urls


class Effect(Enum):
    LOG_OUT = action_words.LOG_OUT
    REMOVE = action_words.REMOVE
    BUY = action_words.BUY
    VOTE = action_words.VOTE
    CHANGE = action_words.CHANGE


class _Doubt(IntEnum):
    """By the number of question marks in `action_words`."""

    NONE = 0
    AMBIGUOUS = 1
    ALSO_A_PAGE = 2


class Action(NamedTuple):
    name: str  # As it was written.
    effect: Effect
    is_plain: bool


class _Command(NamedTuple):
    """A phrase that is built around a verb."""

    text: str
    effect: Effect
    doubt: _Doubt
    words: tuple[str, ...]
    unknown: int  # How many of its words are in none of the lists.

    def action(self, has_object: bool) -> Action:
        return Action(self.text, self.effect, has_object and not self.unknown and self.effect is not Effect.CHANGE)


# Words.

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Scripts in which a verb need not stand apart.
_WORD = rf"[{_UNSPACED}]{{1,4}}|[^\W\d_{_UNSPACED}]+|\d+|[🗑🛒👍👎▲▼✏✎]"  # Compiled on first use, as it is slow.
_ASCII_WORD = re.compile(r"[a-z]+|\d+")
_ACCENT = re.compile("[\u0300-\u036f]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).replace("ł", "l")


def _set(words: str) -> frozenset[str]:
    return frozenset(_fold(words).split())


_VERBS = {
    entry.rstrip("?").replace("_", ""): (effect, _Doubt(entry.count("?")))
    for effect in reversed(Effect)
    for entry in _fold(effect.value).split()
}
_VERBS |= {f"un{verb}": (Effect.CHANGE, _Doubt.NONE) for verb in _VERBS if f"un{verb}" not in _VERBS}
_OBJECTS, _SMALL_WORDS, _ARTICLES = map(_set, (action_words.OBJECTS, action_words.SMALL_WORDS, action_words.ARTICLES))
_PROSE, _BASKETS, _ADDING = map(_set, (action_words.PROSE, action_words.BASKETS, action_words.ADDING))
_PHRASES = {
    tuple(entry.rstrip("?").split("_")) for effect in Effect for entry in _fold(effect.value).split() if "_" in entry
}
_PHRASE_STARTS = {phrase[0] for phrase in _PHRASES}
_UNSPACED_WORDS = [word for word in {*_VERBS, *_OBJECTS, *_SMALL_WORDS, *_PROSE} if "\u3040" <= word[0] <= "\ud7af"]
_UNSPACED_WORD = f"({'|'.join(sorted(_UNSPACED_WORDS, key=len, reverse=True))})"
_STARTS = {word[:3] for word in (*_VERBS, *_OBJECTS)}
_MOST_WORDS = 7
_LONGEST_PHRASE = 80  # Characters.


def words(text: str) -> list[str]:
    """In lower case and without accents. A phrase such as "log out" is one word, and `newreply` is two."""
    text = _fold(_CAMEL_HUMP.sub(" ", text))
    if text.isascii():
        pieces = _ASCII_WORD.findall(text)
    else:
        runs = enumerate(re.split(_UNSPACED_WORD, text))
        pieces = [piece for number, run in runs for piece in ([run] if number % 2 else re.findall(_WORD, run))]
    found = [word for piece in pieces for word in (_unglued(piece) if piece[:3] in _STARTS else (piece,))]
    for start in range(0 if _PHRASE_STARTS.isdisjoint(found) else len(found)):
        if start < len(found) and found[start] in _PHRASE_STARTS:
            ends = (end for end in range(start + 4, start + 1, -1) if tuple(found[start:end]) in _PHRASES)
            end = next(ends, start + 1)
            found[start:end] = ["".join(found[start:end])]
    return found


@lru_cache(maxsize=8192)
def _unglued(word: str) -> tuple[str, ...]:
    if word in _VERBS or word in _OBJECTS or len(word) > _LONGEST_PHRASE:
        return (word,)
    for cut in range(3, len(word) - 2):
        head, tail = word[:cut], word[cut:]
        is_pair = head in _VERBS and (tail in _OBJECTS or tail in _VERBS)
        if is_pair or (head in _OBJECTS and tail in _VERBS) or head in ("delete", "remove"):
            return head, tail
    return (word,)


@lru_cache(maxsize=8192)
def _command(text: str, is_label: bool = False) -> _Command | None:
    found = words(text) if len(text) <= _LONGEST_PHRASE else []
    if _VERBS.keys().isdisjoint(found):
        return None
    found = [word for word in found if not word.isdigit()]
    verbs = [word for word in found if word in _VERBS]
    if len(found) > _MOST_WORDS or not _PROSE.isdisjoint(found):
        return None
    if not is_label and not _ARTICLES.isdisjoint(found):
        return None
    unknown = sum(not any(word in known for known in (_VERBS, _OBJECTS, _SMALL_WORDS, _ARTICLES)) for word in found)
    if unknown:  # Then only a verb at an end of the phrase commands, and a doubtful one only at its start.
        is_sure = [word for word in (found[0], found[-1]) if word in _VERBS and not _VERBS[word][1]]
        is_short = unknown <= (3 if is_label else 2) if is_sure else len(found) == 2
        verbs = is_sure or [word for word in found[:1] if word in _VERBS]
        if not verbs or not is_short:
            return None
    effect, doubt = min((_VERBS[verb] for verb in verbs), key=lambda verb: (verb[0] is Effect.CHANGE, verb[1]))
    return _Command(text, effect, doubt, tuple(found), unknown)


def is_command(text: str) -> bool:
    """Whether a name or a label is, beyond doubt, that of an action."""
    command = _command(text, True)
    return command is not None and (not command.doubt or (not command.unknown and len(command.words) > 1))


def effects(text: str) -> set[Effect]:
    """Of all the verbs in a text, wherever they stand."""
    return {_VERBS[word][0] for word in words(text) if word in _VERBS}


# URLs.

_ID = re.compile(r"\d+|(?=.*\d)[\da-f-]{8,}|[a-z]{1,4}[-_]\d+", re.IGNORECASE)
_DATED = re.compile(r"/(?:19|20)\d\d/[01]?\d(?:/[0-3]?\d)?/")
_EXTENSION = re.compile(r"\.([a-z]\w{0,4})$", re.IGNORECASE)
_SCRIPTS = _set("php asp aspx ashx jsp jspa cgi pl cfm do py")
_DOCUMENTS = _set("html htm xhtml shtml json xml")  # Most are files, but a program may answer for one.
_FILES = _set(
    """md mdx txt rst yaml yml js mjs css map wasm pdf doc docx odt svg png jpg jpeg gif webp avif ico woff woff2 ttf
    mp3 mp4 webm zip gz"""
)
# In these folders a verb is what a page is about.
_SUBJECT_FOLDERS = _set(
    """doc docs documentation manual man reference ref help guide guides tutorial tutorials wiki glossary dictionary
    tag tags category author blog news"""
)
_CONSOLES = _set("admin administrator administration adm admincp modcp mcp acp backend settings preferences prefs")
_ACTION_KEYS = _set("action act do op cmd command operation task func")
_MODE_KEYS = _set("mode a sa method type how dir direction route r")
_READS = _set(
    """view show list listing display read get index browse search find query history diff log print printpage download
    export raw render info detail details feed rss atom profile recent stats calendar help main home default login
    load more next prev previous page image media article topic thread forum category"""
)
# What these hold is not done, but searched for, sorted by or returned to.
_INERT_KEYS = re.compile(
    r"(?:q|s|search|query|term|keywords?|tags?|category|filter|sort|order|status|state|highlight|from|next|continue"
    r"|ref|referr?er|back|url|utm|return|redirect|orderby|sortby|destination|came)(?![a-z])|return|redirect"
)
_NEUTRAL_KEYS = _set("page lang hl locale language v ver version view tab _rsc amp title")


class _Parts(NamedTuple):
    segments: list[str]  # Of the path, the last without its extension.
    extension: str
    pairs: list[tuple[str, str]]  # Of the query, less the inert ones.

    @property
    def has_arguments(self) -> bool:
        return self.extension in _SCRIPTS or any(key not in _NEUTRAL_KEYS for key, _ in self.pairs)

    @property
    def has_id_argument(self) -> bool:
        return any(
            _ID.fullmatch(value) and (key.endswith("id") or len(key) == 1 or key in _OBJECTS or key in _SMALL_WORDS)
            for key, value in self.pairs
            if key not in _NEUTRAL_KEYS
        )


def query_pairs(url: str) -> Iterator[tuple[str, str]]:
    for pair in filter(None, re.split("[&;]", urls.target(url).partition("?")[2])):
        key, _, value = pair.partition("=")
        yield unquote_plus(key), unquote_plus(value)


@lru_cache(maxsize=512)
def _parts(url: str) -> _Parts:
    path, extension = unquote(urls.path(url)).partition(";")[0], ""
    if (found := _EXTENSION.search(path)) and (ending := found[1].lower()) in _SCRIPTS | _DOCUMENTS | _FILES:
        path, extension = path[: found.start()], ending
    pairs = [(_CAMEL_HUMP.sub("_", key).lower(), value) for key, value in query_pairs(url)]
    segments = [segment for segment in path.split("/") if segment]
    return _Parts(segments, extension, [pair for pair in pairs if not _is_inert(*pair)])


def _is_inert(key: str, value: str) -> bool:
    is_route = key == "q" and "/" in value and " " not in value  # As in `?q=node/3/delete`.
    return bool(_INERT_KEYS.match(key)) and not is_route


def is_file(url: str) -> bool:
    """Whether it names a static file, such as a script or an image."""
    return _parts(url).extension in _FILES


@lru_cache(maxsize=8192)
def may_name_one(url: str) -> bool:
    """False for most URLs, and much quicker than `in_url`."""
    target = urls.target(url)
    return "?" in target or not _VERBS.keys().isdisjoint(words(unquote(target)))


def in_url(url: str, label: str = "", is_control: bool = False, skip: int = 0) -> list[Action]:
    """The actions that a URL names, past the first `skip` segments of its path.

    `is_control` says that the link is known to do something, so that a verb needs no object.
    """
    parts = _parts(url)
    found = list(_in_query(parts)) if parts.pairs else []
    if parts.extension not in _FILES:
        found += _in_path(parts, skip, label, is_control, is_dated=bool(_DATED.search(url)))
    return found


def _in_path(parts: _Parts, skip: int, label: str, is_control: bool, is_dated: bool) -> Iterator[Action]:
    segments = parts.segments
    for index, segment in enumerate(segments):
        command = _command(segment.rpartition(":")[2])  # As in `Special:UserLogout`.
        before, after = segments[:index], segments[index + 1 :]
        if command is None or (index < skip and not _ID.fullmatch(after[0])):
            continue
        if _adds_to_basket(command, before, bool(after) or parts.has_arguments):
            yield Action(segment, Effect.BUY, is_plain=True)
            continue
        is_document = command.unknown and parts.extension in _DOCUMENTS  # Then a number before it is a version.
        follows_id = bool(before and _ID.fullmatch(before[-1])) and not is_dated and not is_document
        has_id = follows_id or parts.has_id_argument or any(map(_ID.fullmatch, [*after, *segment.split("-")[1:]]))
        has_object = is_control or has_id or parts.has_arguments
        is_subject = is_dated or not _SUBJECT_FOLDERS.isdisjoint(map(str.lower, before))
        if command.effect is not Effect.LOG_OUT or command.unknown:
            if not has_object and _is_a_title(command, segment, is_subject, is_dated, parts.extension):
                continue
            if command.doubt and len(after) > 1 and not has_object:  # It names a section, as in `/buy/wines/red`.
                continue
            is_named = len(words(label)) > 1 and not _command(label, True)
            if command.doubt is _Doubt.ALSO_A_PAGE and is_named and not follows_id:
                continue
        is_aimed = is_control or has_id or (parts.has_arguments and not command.doubt)
        yield command.action(is_aimed and len(command.words) <= 2 and (has_id or not is_subject))


def _adds_to_basket(command: _Command, path: Sequence[str], has_object: bool) -> bool:
    names = {*command.words, *map(_fold, path)}
    return has_object and not _ADDING.isdisjoint(command.words) and not _BASKETS.isdisjoint(names)


def _is_a_title(command: _Command, segment: str, is_subject: bool, is_dated: bool, extension: str) -> bool:
    """Whether a segment with nothing to act on more likely names a page, such as `sql-delete.html` or `/wiki/Lock`."""
    if is_dated or (is_subject and segment[0].isupper() and ":" not in segment):
        return True
    if command.unknown:
        return bool(command.doubt) or extension in _DOCUMENTS
    return bool(command.doubt) and is_subject and command.words[0] not in ("new", "add")


def _in_query(parts: _Parts) -> Iterator[Action]:
    for key, value in parts.pairs:
        pair, has_others = f"{key}={value}", len(parts.pairs) > 1
        if (command := _command(key)) and not (command.unknown and command.doubt):
            yield command.action(not command.doubt or bool(_ID.fullmatch(value)))._replace(name=pair)
        last_word = (words(key) or [""])[-1]  # As in `@action` and `shop[action]`.
        names_action, may_name_action = last_word in _ACTION_KEYS, last_word in _ACTION_KEYS | _MODE_KEYS
        steps = re.split("[/:]", value) if "://" not in value else []
        commands = [command for command in map(_command, steps) if command and (may_name_action or not command.doubt)]
        for command in commands:
            if _adds_to_basket(command, [*parts.segments, *steps], has_object=True):
                yield Action(pair, Effect.BUY, is_plain=True)
            else:
                is_aimed = may_name_action or any(map(_ID.fullmatch, steps)) or (has_others and parts.has_id_argument)
                yield command.action(is_aimed)._replace(name=pair)
        if names_action and value and not commands and _READS.isdisjoint(_glued_reads(value)):
            yield Action(pair, Effect.CHANGE, is_plain=False)  # It says that it is an action, if not which.


def _glued_reads(value: str) -> list[str]:
    return [*words(value), *(start for start in ("view", "show", "list", "get") if value.lower().startswith(start))]


def console_in(url: str, skip: int = 0) -> str | None:
    """The segment that leads into a site's administration or settings, where opening a screen can make a draft."""
    for segment in _parts(url).segments[skip:]:
        found = words(segment)
        if not _SUBJECT_FOLDERS.isdisjoint(found):
            return None
        is_alone = all(len(word) <= 2 or word in _CONSOLES | _OBJECTS for word in found)
        if not _CONSOLES.isdisjoint(found) and (is_alone or segment.lower().startswith("admin_")):
            return segment
    return None


# Labels.


def in_label(label: str, url: str) -> Action | None:
    """The action that a link's label names. A label that only repeats the page's name leaves the URL to decide."""
    command = _command(label, True)
    if command is None or (command.unknown and command.doubt):
        return None
    parts = _parts(url)
    has_id = any(map(_ID.fullmatch, parts.segments))
    if command.effect is not Effect.LOG_OUT and (
        _repeats(command, parts) or (command.doubt is _Doubt.ALSO_A_PAGE and not has_id and not parts.pairs)
    ):
        return None
    if command.doubt:
        return command.action(parts.has_id_argument)
    return command.action(has_id or (bool(parts.pairs) and parts.has_arguments))


def _repeats(label: _Command, parts: _Parts) -> bool:
    names = [*parts.segments[-2:], *(value for key, value in parts.pairs if key == "title")]
    said = set(label.words) - _ARTICLES
    slack = parts.extension in _DOCUMENTS  # As "DELETE" names `sql-delete.html`.
    for name in names:
        named = {word for word in words(name) if not word.isdigit()} - _ARTICLES
        if said <= named and len(named - said) <= slack:
            return True
    return False
