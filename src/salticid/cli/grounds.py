"""What made a page's score, or a link's place in the queue, in words."""

from collections.abc import Iterator, Mapping
from typing import Any

from salticid.cli.terminal import plural

_SIGNALS = {
    "words": "the topic's words in its title and text",
    "examples": "its likeness to the examples",
    "counter-examples": "its difference from the counter-examples",
    "meaning": "its meaning, by the model",
    "learned": "its likeness to the relevant pages before it",
    "country": "its country",
    "rules": "its sentences that match the rules",
}


def grounds(why: Mapping[str, Any]) -> Iterator[str]:
    if found := why["grounds"]:
        yield f"Score {why['score']:.2f}, from these signals, each from 0 to 1:"
        for name, value in found["signals"].items():
            cues = f" ({', '.join(found['cues'])})" if name == "country" and found["cues"] else ""
            yield f"  {value:.2f}  {_SIGNALS[name]}{cues}"
        if found["words"]:
            yield f"The stems that speak most for it: {', '.join(found['words'])}."
    if link := why["promise"]:
        sources = plural(link["pages"], "page")
        yield f"Priority {link['priority']:.2f}: linked from {sources}, with a PageRank so far of {link['rank']:.2f}."
        if "relevance" in link:
            yield f"  {link['relevance']:.2f}  the mean relevance of those pages"
            yield f"  {link['trail']:.2f}  the strongest trace of the topic on the way there"
            yield f"  {link['text']:.2f}  the topic in its text and its URL"
            yield f"  {link['context']:.2f}  the topic in the text around it"
        if "meaning" in link:
            yield f"  {link['meaning']:.2f}  the meaning of its text, by the model"
