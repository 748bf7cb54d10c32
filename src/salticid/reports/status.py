"""What `status`, `why` and `verify` say, as data."""

import itertools
import sqlite3
from collections import Counter
from contextlib import closing, suppress

from salticid.derived.usage import refusing_hosts
from salticid.model import reasons, units
from salticid.model.visit import Kind, Rank, State, Visit
from salticid.reports import resources
from salticid.reports.omissions import Omissions
from salticid.reports.rows import Row, Selection
from salticid.spelling import Opt
from salticid.store import last_run, learned, mementos, verify
from salticid.store.queue import QueueEntry
from salticid.store.reader import Reader
from salticid.web import urls

_LONGEST_TRAIL = 50
_MOST_PROBLEMS = 100


def status(reader: Reader) -> Row:
    totals, by_reason = tally(reader)
    problems = [Row(problem._asdict()) for problem in reader.host_problems()]
    stop_reason = last_run.stop_reason(reader.root)
    shells, examples = reader.shells(_MOST_PROBLEMS)
    return Row(
        {name: totals[name] for name in ("pages", "queued", "failed", "skipped", "requests")},
        stop_reason="unreachable" if problems and stop_reason == "done" else stop_reason,
        truncated=reader.count_truncated(),
        unrendered=shells,
        unrendered_pages=examples,
        running=stop_reason is None,
        skipped_by_reason=dict(by_reason["skipped"].most_common()),
        failed_by_reason=dict(by_reason["failed"].most_common()),
        trap_patterns=_trap_patterns(reader),
        refused_uses=refusing_hosts(reader),
        unreachable_hosts=problems,
        nodes=list(map(Row, last_run.read(reader.root).get("nodes", ()))),
    )


def tally(reader: Reader) -> tuple[Counter[str], dict[str, Counter[str]]]:
    """The folder's counts, and the reasons of the URLs that failed and of those that were skipped or parked."""
    totals: Counter[str] = Counter()
    by_reason: dict[str, Counter[str]] = {"failed": Counter(), "skipped": Counter()}
    for (name, reason), count in reader.counts().items():
        name = "skipped" if name == State.PARKED else name
        totals[name] += count
        if reason:
            by_reason[name][reason] += count
    return totals, by_reason


def _trap_patterns(reader: Reader) -> list[str]:
    beliefs = (item for site in learned.verdicts(reader).values() for found in site.values() for item in found.items())
    return sorted(pattern for pattern, belief in beliefs if belief["verdict"] == "trap")


def why(reader: Reader, url: str) -> Row:
    row = Row(url=url, state="unknown", reason=None, detail=None, explanation="", remedy=None)
    row |= dict.fromkeys(("depth", "source", "text", "status", "fetched_at", "redirects_to")) | {"trail": []}
    row |= {"score": None}
    entry = reader.find(url)
    if entry is None:
        row["explanation"] = "no page that was fetched links to it, and no seed or sitemap names it"
        row |= _as_a_resource(reader, url)
        return row
    visit, state = entry[:2]
    reason, detail = _cause(reader, entry)
    if state is State.QUEUED and last_run.stop_reason(reader.root):
        row["remedy"] = reasons.explain("queued").remedy
    row |= {"state": str(state), "depth": visit.depth, "source": visit.source, "text": visit.text or None}
    row |= {"trail": _trail(reader, entry), "explanation": _explain(entry, reason, detail)}
    if reason:
        row |= {"reason": reason, "detail": detail or None, "remedy": reasons.explain(reason).remedy or None}
    if state is State.REDIRECTED:
        row["redirects_to"] = detail
    if version := reader.current_version(url):
        row |= {"score": version.score, "status": version.status, "fetched_at": units.iso(version.fetched_at)}
        row["explanation"] += f", marked {version.flags.replace(' ', ', ')}" if version.flags else ""
        if omission := _omission(reader, url):
            row["explanation"] += f". The Markdown exports leave it out, since it is {omission}"
            row["remedy"] = f"export with {Opt('all', True)}"
    if state in (State.STORED, State.FETCHED) and not detail and (warning := reader.last_error(url)):
        row |= {"detail": warning, "explanation": f"{row['explanation']} ({warning})"}
        if warning.endswith(reasons.MORE_LINKS):
            row["remedy"] = reasons.explain("too-many-links").remedy
    return row


def of_seed(reader: Reader, url: str) -> Row:
    """What became of it, at the end of its redirects."""
    *_, end = urls.redirects_from(url, reader.redirect_of)
    entry = reader.find(end) or QueueEntry(Visit(end), State.QUEUED)
    reason, detail = _cause(reader, entry)
    detour = f"it redirects to {end}: " if reason and end != url else ""
    return Row(
        url=url,
        state=str(entry.state),
        has_page=reader.current_version(end) is not None,
        reason=reason or None,
        explanation=detour + _explain(entry, reason, detail),
        remedy=reasons.explain(reason).remedy or None,
    )


def _cause(reader: Reader, entry: QueueEntry) -> tuple[str, str]:
    """Its reason and detail, or for one that is queued those of what holds it back."""
    visit, state, reason, detail = entry
    if state is not State.QUEUED:
        return reason, detail
    if problem := next((one for one in reader.host_problems() if one.host == urls.host(visit.url)), None):
        return problem.reason, problem.detail
    limit = reader.manifest.settings.max_pages
    if limit and visit.rank < Rank.KNOWN_PAGE and reader.counts()["pages", ""] >= limit:
        return "page-limit", f"{reasons.explain('page-limit').meaning}, which is {limit:,}"
    return reason, detail


def _as_a_resource(reader: Reader, url: str) -> dict[str, object]:
    """For a URL that was never queued. A page may name it all the same, or have loaded it in a browser."""
    if not (use := resources.use_of(reader, url)):
        if not (answers := mementos.of(reader, url)):
            return {}
        explanation = "it was asked for on behalf of a page or a host, and is not a page"
        when = units.iso(answers[-1].at)
        return {"state": "fetched", "explanation": explanation, "status": answers[-1].status, "fetched_at": when}
    page, (_, kind, source, reason, detail) = use
    trail = [*_trail(reader, reader.find(page.url)), *dict.fromkeys((page.url, source))]
    found = {
        "depth": page.depth + 1,
        "source": source,
        "text": kind,
        "trail": trail,
        "reason": reason,
        "detail": detail,
    }
    if not reason:
        return found | {"state": "fetched", "explanation": "an asset, which is not a page"}
    words = reasons.explain(reason)
    state = {"queued": "queued", resources.NOT_ASKED_FOR: "skipped"}.get(reason, "failed")
    return found | {"state": state, "explanation": words.meaning, "remedy": words.remedy or None}


def _omission(reader: Reader, url: str) -> str | None:
    with closing(Omissions(reader, Selection())) as omissions:
        return omissions.machinery(url) or ("a listing of other pages' text" if omissions.is_listing(url) else None)


def _explain(entry: QueueEntry, reason: str, detail: str) -> str:
    if reason:
        meaning = reasons.explain(reason).meaning
        if detail and (entry.state in (State.FAILED, State.QUEUED)):
            return detail  # It is a whole statement.
        return f"{meaning} ({detail})" if detail else meaning
    if entry.state is State.FETCHED:
        kind = {
            Kind.ASSET: "an asset",
            Kind.PROBE: "a test of how the site answers",
            Kind.TABLE: "a table of links",
        }.get(entry.visit.kind)
        return f"{kind or 'a sitemap or a feed'}, which is not a page" + (f" ({detail})" if detail else "")
    return {
        State.QUEUED: "the crawl has not come to it yet",
        State.REDIRECTED: f"it leads to {detail}",
        State.STORED: "it is a page of the crawl",
    }[entry.state]


def _trail(reader: Reader, entry: QueueEntry | None) -> list[str]:
    """The URLs that led to this one, from the seed on."""
    trail: list[str] = []
    while entry and (source := entry.visit.source) and source not in trail and len(trail) < _LONGEST_TRAIL:
        trail.insert(0, source)
        entry = reader.find(source)
    return trail


def verification(reader: Reader) -> Row:
    totals: Counter[str] = Counter()
    problems = list(itertools.islice(verify.problems(reader, totals), _MOST_PROBLEMS))
    found = Row(ok=not problems, problems=problems, files=totals["files"], records=totals["records"], completeness=None)
    with suppress(sqlite3.DatabaseError):  # That is among the problems.
        found["completeness"] = resources.completeness(reader, reads_all=bool(problems))
    return found
