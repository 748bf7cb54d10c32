"""How many of the posts on single pages of real forums are found, and how much else; and how the time grows."""

import time
import timeit
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from benchmarks.extraction import DATA, HELD_OUT_ONE_IN, WORD, Sample, wcxb_f1, wcxb_samples
from salticid.forum import posts
from tests.forum.posts import forums, pages

FETCHED_AT = 1772700000  # March 2026, when the pages were saved.
MATCH = 0.8  # The least F1 of words at which a post counts as found.

# The data set marks main text, not posts. These selectors for each page's post bodies are model-labelled.
BODIES = {
    **dict.fromkeys(["0505", "0506", "0511", "1069"], ".crawler-post > .post"),
    **dict.fromkeys(["0519", "0523", "0524", "0532", "0537"], "article.message--post .message-body .bbWrapper"),
    **dict.fromkeys(["0545", "0547", "0550", "0579"], "article [data-role=commentContent]"),
    **dict.fromkeys(["0517", "0520"], "li.message blockquote.messageText"),
    "0538": ".postbody .content",
    "0557": ".Post-body",
    "0558": ".post_body",
    **dict.fromkeys(
        ["0561", "0563", "4008"], "shreddit-post-text-body [id$=rtjson-content], shreddit-comment [slot=comment]"
    ),
    "0570": "article .body > .p, .commentBody",
    "0574": ".msg_text",
    "0578": ".post-body",
    "0576": "td .narrow",
    "0577": "[id^=post-content] > :first-child",
    "4309": ".answercell .js-post-body, .postcell .js-post-body, .comment-copy",
    "4564": ".postText",
    **dict.fromkeys(["0551", "4838"], "body :not(*)"),  # A bot wall, and a shell for scripts to fill.
}


class Score(NamedTuple):
    pages: int
    true: int
    found: int
    matched: int
    with_author: int
    with_time: int
    page_recall: float  # The mean over pages, so that long threads weigh no more than short ones.
    main_text_f1: float

    @property
    def recall(self) -> float:
        return self.matched / self.true

    @property
    def precision(self) -> float:
        return self.matched / max(1, self.found)


def forum_samples(folder: Path) -> list[Sample]:
    return [sample for sample in wcxb_samples(folder) if sample.page_type == "forum"]


def read(sample: Sample) -> list[posts.Post]:
    return posts.read(sample.html, sample.url, FETCHED_AT).posts


def score(samples: Iterable[Sample]) -> Score:
    counts, texts, everything = [], [], []
    for sample in samples:
        found = read(sample)
        bodies = [
            forms for node in LexborHTMLParser(sample.html).css(BODIES[sample.id]) if (forms := list(_forms(node)))[0]
        ]
        counts.append((len(bodies), _matches(bodies, found)))
        texts.append((" ".join(post.text for post in found), sample.truth))
        everything += found
    return Score(
        len(counts),
        sum(true for true, _ in counts),
        len(everything),
        sum(matched for _, matched in counts),
        sum(bool(post.author) for post in everything),
        sum(bool(post.posted_at) for post in everything),
        fmean(matched / true for true, matched in counts if true),
        wcxb_f1(texts),
    )


def _forms(body: LexborNode) -> Iterator[Counter[str]]:
    """A body's words with its quotes, and without them."""
    for unwanted in ("script, style", "blockquote, aside.quote, .quote, .bbCodeQuote"):
        for node in reversed(body.css(unwanted)):
            if node != body:
                node.remove()
        yield _words(body.text(separator=" "))


def _words(text: str) -> Counter[str]:
    return Counter(WORD.findall(text.lower()))


def _matches(bodies: list[list[Counter[str]]], found: list[posts.Post]) -> int:
    unused = [_words(post.text) for post in found]
    for forms in bodies:
        alike = (
            words for words in unused for true in forms if 2 * (words & true).total() >= MATCH * (words + true).total()
        )
        if (match := next(alike, None)) is not None:
            unused.remove(match)
    return len(found) - len(unused)


def growth() -> None:
    """A slow regular expression shows only here: the tests count steps of Python."""
    print("CPU time for 8 times the input, on awkward pages. About 8 is linear, and 64 quadratic.")
    for name, content in pages.GROWING.items():
        reads = (partial(forums.read, pages.page(content(size))) for size in (200, 1600))
        small, large = (min(timeit.repeat(run, timer=time.process_time, repeat=3, number=1)) for run in reads)
        print(f"{name:<28}{large / small:>6.1f}")


def main() -> None:
    folder = DATA / "extract-wcxb"
    threads = forum_samples(folder)
    listed = [line.split("\t") for line in (folder / "index.tsv").read_text().splitlines()]
    held_out = [row[0] for row in listed if row[1] == "forum"][HELD_OUT_ONE_IN - 1 :: HELD_OUT_ONE_IN]
    parts = {
        "tuned": [sample for sample in threads if sample.id not in held_out],
        "held out": [sample for sample in threads if sample.id in held_out],
    }
    print("           pages  posts   found  by page  precision  author   time  text F1")
    for label, part in parts.items():
        if part:
            result = score(part)
            shares = f"{result.recall:>8.1%}{result.page_recall:>9.1%}{result.precision:>11.1%}"
            fields = f"{result.with_author / result.found:>8.0%}{result.with_time / result.found:>7.0%}"
            print(f"{label:<10}{result.pages:>6}{result.true:>7}{shares}{fields}{result.main_text_f1:>9.3f}")

    others = [sample for sample in wcxb_samples(folder) if sample.page_type != "forum"]
    started = time.process_time()
    wrong = {sample.id: len(found) for sample in others if (found := read(sample))}
    milliseconds = 1000 * (time.process_time() - started) / len(others)
    print(f"Of {len(others)} other pages, {len(wrong)} gave posts: {wrong}. {milliseconds:.0f} CPU ms a page.")
    growth()


if __name__ == "__main__":
    main()
