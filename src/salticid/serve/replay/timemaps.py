"""Memento's (RFC 7089) choice by date, and its typed links between the stored responses for one URL."""

from collections.abc import Iterable, Sequence
from urllib.parse import quote

from salticid.serve.replay.addresses import PLAIN, address, http_date, tail
from salticid.store.mementos import Memento

LINK_FORMAT = "application/link-format"


def at_second(mementos: Sequence[Memento], second: float) -> Memento:
    """The nearest to an HTTP date, which has whole seconds. Of several in one second, the last."""
    second = min(second, mementos[-1].at)
    return min(reversed(mementos), key=lambda memento: abs(int(memento.at) - second))


def original_link(url: str) -> str:
    return _link(url, rel="original")


def link_header(home: str, found: Sequence[Memento], chosen: Memento) -> str:
    """Links from one memento to its neighbours, the first and the last. `home` is the server's origin."""
    at = found.index(chosen)
    named = {"first": 0, "last": len(found) - 1, "prev": at - 1, "next": at + 1}
    shown = sorted({at, *named.values()}.intersection(range(len(found))))
    return ", ".join([*_common_links(home, found, "timemap"), *_memento_links(home, found, shown, named)])


def timemap(home: str, found: Sequence[Memento]) -> str:
    listed = _memento_links(home, found, range(len(found)), {"first": 0, "last": len(found) - 1})
    return ",\n".join([*_common_links(home, found, "self"), *listed]) + "\n"


def _common_links(home: str, found: Sequence[Memento], timemap_is: str) -> list[str]:
    url, span = found[0].url, {"from": http_date(found[0].at), "until": http_date(found[-1].at)}
    return [
        original_link(url),
        _link(f"{home}{PLAIN}timegate/{tail(url)}", rel="timegate"),
        _link(f"{home}{PLAIN}timemap/{tail(url)}", rel=timemap_is, type=LINK_FORMAT, **span),
    ]


def _memento_links(home: str, found: Sequence[Memento], shown: Iterable[int], named: dict[str, int]) -> Iterable[str]:
    for index in shown:
        memento, relations = found[index], [name for name in named if named[name] == index]
        target = home + address(memento.url, memento.at)
        yield _link(target, rel=" ".join([*relations, "memento"]), datetime=http_date(memento.at))


def _link(target: str, **attributes: str) -> str:
    escaped = quote(target, safe="%/:?#[]@!$&'()*+,;=|^{}`\\")
    return f"<{escaped}>" + "".join(f'; {name}="{value}"' for name, value in attributes.items())
