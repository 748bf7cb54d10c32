"""What changed and when: over the whole folder, for one page, and between two versions."""

import heapq
import itertools
import math
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any, NamedTuple

from salticid.derived.derive import page_of, whole
from salticid.derived.texts import Texts
from salticid.engine.change_detection import difference
from salticid.explore.store import App, Apps
from salticid.extract.comparison import Noise
from salticid.forum.options import ForumOptions
from salticid.model import units
from salticid.refresher import diff as words
from salticid.refresher import pictures
from salticid.refresher.backlog import Backlog
from salticid.reports import tables, versions
from salticid.reports.omissions import Omissions
from salticid.reports.rows import Row, Selection
from salticid.spelling import Phrase
from salticid.store import history as stored
from salticid.store.history import Moment
from salticid.store.reader import Reader, Version

_LONGEST_SUMMARY = 4000
_EXACTLY = 2e-6  # So that a version's own time, as `history` prints it, names that version.

_Fields = Mapping[Version, Mapping[str, Any]]


class _Exploration(NamedTuple):
    """One that found a difference."""

    apps: Apps
    replaced: App
    app: App


def rows(reader: Reader, as_of: float | None = None, since: float | None = None) -> Iterator[Row]:
    """Oldest first. The pages of the first crawl are what the changes are measured from, and are not among them."""
    start, end = max(stored.first_look_back(reader), -math.inf if since is None else since), as_of or math.inf
    backlog, tools = Backlog(reader), Omissions(reader, Selection(as_of=as_of))
    moments = (pair for pair in stored.moments(reader, start, end) if pair[0] or not backlog.has(pair[1]))
    pages = (
        (now.at, now.url, _kind(reader, before, now)) for before, now in moments if not _is_tool(before, now, tools)
    )
    apps = sorted((app.since, app.url, "changed") for _, _, app in _explorations(reader) if start <= app.since <= end)
    with closing(tools):
        for at, url, kind in heapq.merge(pages, apps, key=lambda change: change[0]):
            if kind:
                yield Row(url=url, kind=kind, at=units.iso(at))


def _is_tool(old: Version | None, now: Moment, tools: Omissions) -> bool:
    """A new line in a list of recent changes is no news itself. Some wikis mark any page noindex after an edit."""
    return bool(
        old and now.version and "noindex" in old.flags and "noindex" in now.version.flags and tools.machinery(now.url)
    )


def _kind(reader: Reader, old: Version | None, now: Moment) -> str | None:
    """An archive's captures were stored unjudged, and a first rendering is a change of ours."""
    new = now.version
    if not old or not new:
        return "added" if new else "removed" if old else None
    if "revised" in new.flags:
        return "changed"
    if old.digest == new.digest or ("rendered" in old.flags) != ("rendered" in new.flags):
        return None
    settings = reader.manifest.settings
    is_changed = difference(
        page_of(old, settings), page_of(new, settings), Noise(), ForumOptions.of(settings).forum
    ).in_content
    return "changed" if is_changed else None


def _explorations(reader: Reader) -> Iterator[_Exploration]:
    for apps in reader.all_tables(Apps):
        for old, new in itertools.pairwise(sorted(apps.all(), key=lambda app: (app.url, app.id))):
            if (old.url, old.until) == (new.url, new.since):
                yield _Exploration(apps, old, new)


def history(reader: Reader, url: str) -> list[Row]:
    """Each version of a page, and each removal, oldest first."""
    moments = _changes_of(reader, url)
    derived = _fields(reader, *(moment for _, moment in moments))
    ends = [units.iso(moment.at) for _, moment in moments[1:]]
    return [
        Row(
            url=moment.url,
            kind=kind,
            at=units.iso(moment.at),
            fetched_at=units.iso(moment.at),
            until=until,
            status=moment.status,
            title=derived[moment.version]["title"] if moment.version else None,
            characters=len(derived[moment.version]["text"]) if moment.version else 0,
            digest=moment.version and moment.version.digest,
        )
        for (kind, moment), until in zip(moments, [*ends, None], strict=True)
    ]


def _changes_of(reader: Reader, url: str) -> list[tuple[str, Moment]]:
    moments = versions.moments(reader, url)
    before = [None, *(moment.version for moment in moments[:-1])]
    return [(kind, now) for old, now in zip(before, moments, strict=True) if (kind := _kind(reader, old, now))]


def diff(reader: Reader, url: str, start: float | None = None, end: float | None = None) -> Row:
    """From the page as it was at `start` to as it was at `end`. With no `start`, its last change before `end`."""
    limit = math.inf if end is None else end
    moments = [moment for _, moment in _changes_of(reader, url) if moment.at <= limit]
    if not moments:
        when = f"{units.iso(limit)[:19]}Z"
        history = Phrase("`salticid history`", "Its history")
        raise versions.NoVersion(f"{url} had not been fetched by {when}. {history} lists its versions.")
    url, last = moments[0].url, moments[-1]
    earlier = moments[:-1] if start is None else [moment for moment in moments if moment.at <= start + _EXACTLY]
    first = earlier[-1] if earlier else moments[0]
    after = last.at if start is None else start
    explored = [one for one in _explorations(reader) if one.app.url == url and after < one.app.since <= limit]
    if explored and last.version:  # What clicks reveal has changed since, and that takes in the page itself.
        apps, replaced, _ = explored[-1 if start is None else 0]
        times = replaced.since, explored[-1].app.since
        old, new = ("\n".join(apps.lines(app.id)) for app in (replaced, explored[-1].app))
        images = []
    else:
        fields = _fields(reader, first, last)
        times, (old, new) = (first.at, last.at), _texts(reader, first, last, fields)
        before, now = (whole(fields[one.version], "markdown") if one.version else "" for one in (first, last))
        images = list(pictures.differing(reader, before, now, first.at, last.at))
    passages = words.passages(old, new)
    return Row(
        url=url,
        since=units.iso(times[0]),
        until=units.iso(times[1]),
        removed=[text for passage in passages for kind, text in passage if kind == "removed"],
        added=[text for passage in passages for kind, text in passage if kind == "added"],
        passages=[[Row(piece._asdict()) for piece in passage] for passage in passages],
        images=images,
        diff="\n\n".join([*map(words.marked, passages), *map(pictures.in_words, images)]),
    )


def _fields(reader: Reader, *moments: Moment) -> _Fields:
    with closing(Texts(reader)) as texts:
        return {version: derived.fields() for version, derived in texts.of(m.version for m in moments if m.version)}


def _texts(reader: Reader, old: Moment, new: Moment, fields: _Fields) -> tuple[str, str]:
    """The plainest form in which they differ."""
    names = tables.selected(reader)

    def written(moment: Moment, form: str) -> str:
        if not moment.version:
            return ""
        if form == "all":
            return page_of(moment.version, reader.manifest.settings).visible_text.replace("\0", "\n")
        found = fields[moment.version]
        return "\n".join(
            [found["title"] or "", *(f"{name}: {found[name] or ''}" for name in names), whole(found, form)]
        )

    forms = ((written(old, form), written(new, form)) for form in ("text", "markdown", "all"))
    return next((pair for pair in forms if pair[0] != pair[1]), ("", ""))


def described(reader: Reader, change: Row) -> Row:
    """With the page's title, and the start of its difference."""
    titled = [row for row in history(reader, change.url) if row.title and row.at <= change.at]
    marked = diff(reader, change.url, end=units.end_of(change.at)).diff if change.kind == "changed" else ""
    shortened = marked if len(marked) <= _LONGEST_SUMMARY else marked[:_LONGEST_SUMMARY] + "…"
    return Row(change, title=titled[-1].title if titled else None, diff=shortened)
