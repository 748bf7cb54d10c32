"""What the policies that learn about each site have in common."""

import re
import zlib
from typing import Any, Protocol

from salticid.model.page import Page
from salticid.model.visit import ChangeStatus
from salticid.policies.site_policy import SitePolicy
from salticid.web import urls

# What is believed about one pattern. Its "verdict" is None until there is one; the rest is the evidence.
Belief = dict[str, Any]

MADE_UP = re.compile(r"salticidprobe[a-p]{8}", re.IGNORECASE)
_MOST_BELIEFS = 400  # For each site.
_VOLATILE = re.compile(
    r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?|(?<!\d)\d++(?:\.\d++)? ?(?:ms|seconds)\b|\b(?=[a-zA-Z]{0,64}+\d)[a-zA-Z0-9]{16,}"
)


class StoredPages(Protocol):
    """What the crawl has so far."""

    def page(self, url: str) -> Page | None: ...

    def is_known(self, url: str) -> bool: ...

    def indexable(self, host: str, most: int) -> list[str]:
        """The latest HTML pages that are not marked noindex."""


class Learner(SitePolicy):
    sees = frozenset({ChangeStatus.NEW})  # A second version would pass for a duplicate.

    beliefs = SitePolicy.state  # Of a site, by pattern.

    def update(self, site: str, pattern: str) -> Belief:
        """The belief about a pattern, to be changed in place."""
        beliefs = self.change(site)
        belief = beliefs.pop(pattern, None) or {"verdict": None}
        if len(beliefs) >= _MOST_BELIEFS:  # The one to go is the least lately used, and undecided if any is.
            del beliefs[next((key for key, old in beliefs.items() if not old["verdict"]), next(iter(beliefs)))]
        beliefs[pattern] = belief
        return belief


def is_sample(url: str, confirmations: int) -> bool:
    """Whether to fetch a link against our belief, as a check. Each check that confirms it makes the next rarer."""
    return zlib.crc32(urls.target(url).encode()) * 0x9E3779B1 % 2**32 < 2**29 >> confirmations // 2


def steady(text: str) -> str:
    """Text without what looks like a clock, a timing or a random token. A guess, so it must not decide on content."""
    return _VOLATILE.sub("", text)


def made_up_word(seed: str) -> str:
    """A word that no site has a page for. It is the same in every run, so no probe is made twice."""
    return "salticidprobe" + "".join(chr(ord("a") + int(digit, 16)) for digit in f"{zlib.crc32(seed.encode()):08x}")
