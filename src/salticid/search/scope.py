"""Which times and which kinds of thing a search covers."""

import math
import sys
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from salticid.errors import UsageError
from salticid.model import units
from salticid.search.columns import Kind
from salticid.spelling import Opt

NOW = sys.float_info.max  # Later than any version begins, and before those end that have not ended.
KINDS = {kind.name.lower(): kind for kind in Kind}

Time = str | date


class Scope(NamedTuple):
    """Covers what was current at some moment from `start` to `end`, both included."""

    start: float = NOW
    end: float = NOW
    kinds: frozenset[Kind] = frozenset(Kind)
    posted: bool = False  # The times are instead those at which today's posts were written.
    noindex: bool = False  # Pages count though they ask search engines to leave them out.

    @classmethod
    def of(
        cls,
        as_of: Time | None = None,
        since: Time | None = None,
        until: Time | None = None,
        kinds: Iterable[str] = (),
        posted: bool = False,
        noindex: bool = False,
    ) -> "Scope":
        """Parse the options of a search. Raises `UsageError`."""
        is_range = since is not None or until is not None
        if as_of is not None and is_range:
            raise UsageError(
                f"Give {Opt('as_of')} for one moment, or {Opt('since')} and {Opt('until')} for a range, but not both."
            )
        start, end = units.between(since, until) if is_range else (None, units.as_of(as_of))
        if end is None:
            end = NOW
        if start is None:
            start = -math.inf if is_range or posted else end
        if not posted:
            # Times are shown to the microsecond. A version that is shown to end at `since` was over by then.
            start = min(end, start + 1e-6)
        names = [name.strip().lower() for name in ",".join([kinds] if isinstance(kinds, str) else kinds).split(",")]
        if unknown := [name for name in names if name and name.removesuffix("s") not in KINDS]:
            raise UsageError(f"There is no kind {unknown[0]}. Choose from {', '.join(KINDS)}.")
        chosen = frozenset(KINDS[name.removesuffix("s")] for name in names if name)
        if posted and chosen - {Kind.POST}:
            raise UsageError(f"{Opt('posted', True)} is for posts alone, so it goes with no other {Opt('kind')}.")
        return cls(start, end, frozenset([Kind.POST] if posted else chosen or Kind), posted, noindex)
