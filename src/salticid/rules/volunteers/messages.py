"""What the coordinator and a gateway tell each other. The crawl's own reports and orders go the same way."""

from enum import Enum, auto
from typing import NamedTuple

from salticid.rules import Match, RuleSet
from salticid.rules.prose import Prose, Unread
from salticid.rules.volunteers.options import VolunteerOptions


class GatewayConfig(NamedTuple):
    """The first message to a gateway. It replies with the port that it has taken."""

    rules: RuleSet
    terms: VolunteerOptions
    port: int


class AssignedText(NamedTuple):
    id: int
    item: Prose | Unread


class Progress(NamedTuple):
    done: int
    known: int


class Crawl(NamedTuple):
    assignment: bytes  # Pickled, by a pickler that can send a policy.


class Command(Enum):
    STOP_CRAWLING = auto()
    FINISH = auto()  # No more texts will come.


class Results(NamedTuple):
    results: list[tuple[int, list[Match]]]


class CrawlOver(NamedTuple):
    failure: Exception | None


class GatewaySummary(NamedTuple):
    """A gateway's last message."""

    volunteers: int
    liars: int
    characters: int
    own_work: int  # Characters that the server matched itself, its checks included.
