"""A folder's status, in words."""

from collections.abc import Iterator, Mapping
from typing import Any

from salticid.cli.terminal import plural
from salticid.model import reasons

_ENDINGS = {
    None: "Running",
    "done": "Done",
    "unreachable": "Done, apart from hosts that could not be crawled",
    "max-pages": "Stopped at --max-pages; raise it to go on",
    "max-events": "Stopped at --max-events; raise it to go on",
    "stop-below": "Stopped at --stop-below, with few pages left on the topic; lower it to go on",
    "max-time": "Stopped at --max-time; the same command goes on",
    "interrupted": "Interrupted, with everything saved; the same command resumes",
    "killed": "Cut off; the same command resumes",
    "error": "Stopped by an error; the same command resumes",
    "imported": "Imported",
}
_MOST_LINES = 12
_MOST_HOSTS = 3


def summary(status: Mapping[str, Any]) -> str:
    queued = f", {status['queued']:,} still queued" if status["queued"] else ""
    totals = f"{plural(status['pages'], 'page')} from {plural(status['requests'], 'request')}{queued}"
    lines = [f"{_ending(status)}: {totals}.", *_last_refresh(status["refresh"])]
    lines += [node_line(**node) for node in status["nodes"]]
    if status["harvest"] is not None:
        lines.append(f"On the topic: {plural(status['relevant'], 'page')}, a harvest of {status['harvest']:.0%}.")
    if status["resets"]:
        states, events, resets = (plural(status[f"{noun}s"], noun) for noun in ("state", "event", "reset"))
        lines.append(f"Explored: {states} from {events} and {resets}.")
    if status["untried"]:
        lines += [f"Controls not tried: {status['untried']:,}", *by_reason(status["untried_by_reason"])]
    if status["unexplored"]:
        lines.append(f"Could not be explored: {plural(status['unexplored'], 'page')} (the same command tries again)")
    if status["unrendered"]:
        lines.append(f"Seemed to need a browser, and were stored as they came: {plural(status['unrendered'], 'page')}")
        lines += [f"  {url}" for url in status["unrendered_pages"][:_MOST_LINES]]
    if lacking := status["without_screenshot"]:
        lines.append(f"Without a screenshot: {plural(lacking, 'page')} (the same command tries again)")
    if status["truncated"]:
        lines.append(
            f"Stored only in part: {plural(status['truncated'], 'page')} (`salticid refresh --all` tries again)"
        )
    for heading in ("skipped", "failed"):
        if status[heading]:
            lines += [f"{heading.title()}: {status[heading]:,}", *by_reason(status[f"{heading}_by_reason"])]
    if status["trap_patterns"]:
        lines += ["Patterns cut off as traps:", *(f"  {pattern}" for pattern in status["trap_patterns"][:_MOST_LINES])]
    for use, hosts in status["refused_uses"].items():
        who = ", ".join(hosts) if len(hosts) <= _MOST_HOSTS else plural(len(hosts), "host")
        lines.append(f"Use for {use} is refused by {who} (`salticid export --use {use}` leaves those pages out)")
    return "\n".join([*lines, *host_problems(status)])


def _ending(status: Mapping[str, Any]) -> str:
    reason = status["stop_reason"]
    if status["refresh"] and status["refresh"]["failed"]:
        return "The last refresh could check no page"
    if not status["pages"] and reason in ("done", "unreachable"):
        return "Nothing is stored"
    return _ENDINGS.get(reason, reason)


def _last_refresh(found: Mapping[str, Any] | None) -> Iterator[str]:
    if found and found["pages_before"]:
        from salticid.refresher.outcome import sentence

        unanswered = f" Could not be checked: {found['unanswered']:,}." * bool(found["unanswered"])
        yield f"Last refresh{'' if found['finished'] else ', so far'}: {sentence(found)}{unanswered}"


def node_line(address: str, workers: int, pages: int, queued: int, requests: int) -> str:
    work = f"{plural(pages, 'page')} from {plural(requests, 'request')}, {queued:,} queued"
    return f"  {address}, with {plural(workers, 'worker')}: {work}"


def host_problems(status: Mapping[str, Any]) -> Iterator[str]:
    if hosts := status["unreachable_hosts"]:
        yield f"Left for another run: {plural(len(hosts), 'host')}"
        yield from (_advised(f"  {host['host']}: {host['detail']}", host["reason"]) for host in hosts[:_MOST_LINES])


def by_reason(counts: Mapping[str, int]) -> Iterator[str]:
    width = len(f"{max(counts.values(), default=0):,}") + 2
    for reason, count in list(counts.items())[:_MOST_LINES]:
        yield _advised(f"{count:{width},}  {reasons.explain(reason).meaning}", reason)
    if len(counts) > _MOST_LINES:
        yield f"  and {len(counts) - _MOST_LINES} more reasons, which `salticid status --json` lists"


def _advised(line: str, reason: str) -> str:
    remedy = reasons.explain(reason).remedy
    return f"{line} ({remedy})" if remedy else line
