"""Leaves out a Markdown file that is a copy of a stored page, as `/a.md` may be of `/a`.

The name only raises the question. A file is a twin if the page says so, or has all its words. After a few twins and no
exception, a host's other such files are not fetched.
"""

import re
from contextlib import suppress

from salticid.errors import FetchError
from salticid.model.page import Page
from salticid.model.policy import Skip
from salticid.model.settings import DEFAULTS
from salticid.model.visit import State, Visit
from salticid.store.shard import Shard
from salticid.web import llms_txt, media, urls

REASON = "twin"

_OWNER = "twins"  # In the shard's memory: for each host, how many it has shown, or -1 after an exception.
_PROOF = 3
_SHORTEST = 100  # Characters.
_WORD = re.compile(r"\w+")


def judge(shard: Shard, visit: Visit) -> Skip | None:
    if (original := _original(shard, visit)) and _count(shard, visit) >= _PROOF:
        stored = shard.revisits.earlier(original.id)
        if stored and _has_text(Page(original, stored.response, DEFAULTS)):
            return Skip(REASON, f"of {original.url}")
    return None


def inspect(shard: Shard, page: Page) -> Skip | None:
    original = _original(shard, page.visit)
    if not original or page.status != 200 or not (stored := shard.revisits.earlier(original.id)):
        return None
    is_twin, count = _is_twin(page, Page(original, stored.response, page.settings)), _count(shard, page.visit)
    shard.remember(_OWNER, urls.host(page.url), count + 1 if is_twin and count >= 0 else -1)
    if not is_twin and count >= _PROOF:
        shard.ask_review(urls.site(page.url), REASON)
    return Skip(REASON, f"of {original.url}") if is_twin else None


def _original(shard: Shard, visit: Visit) -> Visit | None:
    candidates = [] if visit.is_seed or visit.is_revisit else llms_txt.pages_of_twin(visit.url)
    entries = filter(None, map(shard.queue.find, candidates))
    return next((entry.visit for entry in entries if entry.state is State.STORED), None)


def _count(shard: Shard, visit: Visit) -> int:
    return int(next(iter(shard.recall(_OWNER, urls.host(visit.url)).values()), 0))


def _has_text(page: Page) -> bool:
    """A page that only says "Loading…" may have all its text in the file."""
    with suppress(FetchError):
        return page.prose_length >= _SHORTEST
    return False


def _is_twin(file: Page, page: Page) -> bool:
    with suppress(Exception):  # Then it is stored, and its export names the fault.
        if file.content_type == media.MARKDOWN and page.markup and page.prose_length > 0:
            named = [url for url, own in page.header_links if media.essence(own.get("type", "")) == media.MARKDOWN]
            words = set(_WORD.findall(f"{page.visible_text} {page.visible_text.replace(chr(0), '')}".casefold()))
            return file.url in named + page.outline.twins() or words.issuperset(_WORD.findall(file.text.casefold()))
    return False
