"""The encyclopedia's articles, and balanced examples from their subject labels."""

import functools
import gzip
import json
import math
import random
import re
import tarfile
from collections import Counter, defaultdict

from benchmarks.grounds import GROUNDS
from salticid.rules import sentences, words
from salticid.rules.examples import Example

DATA = GROUNDS.parent / "data" / "graph-wikispeedia"

# Each article names its own subject in a header.
_HEADER = re.compile(r"\A.*?2007 Schools Wikipedia Selection\.? Related\s+subjects:.*?\n\s*\n", re.S)


@functools.cache
def articles() -> dict[str, str]:
    """As plain text with wrapped lines, without their title, header and footer."""
    with tarfile.open(DATA / "plaintext_articles.tar.xz") as archive:
        files = {file.name: archive.extractfile(file).read().decode() for file in archive if file.isfile()}
    return {
        name.rpartition("/")[2].removesuffix(".txt"): _HEADER.sub("", text).split("Retrieved from")[0]
        for name, text in sorted(files.items())
        if _HEADER.match(text)
    }


def subjects() -> list[str]:
    return list(json.loads((GROUNDS / "encyclopedia" / "topics.json").read_text()))


@functools.cache
def labels() -> dict[str, list[str]]:
    found = defaultdict(list)
    with gzip.open(DATA / "categories.tsv.gz", "rt") as lines:
        for name, _, label in (line.rstrip("\n").partition("\t") for line in lines if not line.startswith("#")):
            found[name].append(label)
    return found


def opening(article: str) -> str:
    """Its first paragraph of prose: captions and fact boxes come before that."""
    paragraphs = (
        " ".join(block.split())
        for block in re.split(r"\n\s*\n", article)
        if "   " not in block.replace("\n   ", " ").strip()
    )
    return next((text for text in paragraphs if len(text) > 200 and text.endswith(".")), "")


def first_sentence(article: str) -> str:
    return sentences.split(opening(article))[0]


def folds(subject: str, part, count: int = 4):
    """Pairs of training and held-out examples: the subject's articles, and as many others drawn at random."""
    texts = {name: text for name, article in articles().items() if labels()[name] and (text := part(article))}
    inside = [name for name in texts if any(subject in label for label in labels()[name])]
    outside = sorted(texts.keys() - inside)
    draw = random.Random(subject)
    draw.shuffle(inside)
    pairs = list(zip(inside, draw.sample(outside, len(inside)), strict=True))
    for fold in range(count):
        training, held_out = [], []
        for number, (positive, negative) in enumerate(pairs):
            examples = held_out if number % count == fold else training
            examples += [Example(texts[positive], True), Example(texts[negative], False)]
        yield training, held_out


def naive_bayes(training: list[Example], held_out: list[Example]) -> int:
    """How many it gets wrong. Multinomial, on each example's distinct words, with add-one smoothing."""

    def bag(example):
        return set(map(words.fold, words.split(example.text)))

    counts = {True: Counter(), False: Counter()}
    for example in training:
        counts[example.positive].update(bag(example))
    known = counts[True].keys() | counts[False].keys()
    totals = {kind: counts[kind].total() + len(known) for kind in counts}

    def odds(word):
        return math.log((counts[True][word] + 1) / totals[True] / ((counts[False][word] + 1) / totals[False]))

    return sum((sum(map(odds, bag(example) & known)) > 0) != example.positive for example in held_out)
