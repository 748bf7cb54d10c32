"""How fast rules are matched, and how good the learned ones are."""

import random
import re
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks import subjects
from benchmarks.measure import SALTICID, measure
from salticid.rules import Matcher, parse
from salticid.rules.examples import score
from salticid.rules.learning import learn
from salticid.rules.sentences import unwrap

RULES = Path(__file__).with_name("encyclopedia.rules")


def speed() -> None:
    articles = list(subjects.articles().values())
    texts = list(map(unwrap, articles))
    size = sum(map(len, texts))
    print(f"{len(texts):,} articles, {size / 1e6:.1f} million characters. Millions of characters a CPU second:")

    def timed(name, count, texts):
        began = time.process_time()
        found = sum(map(count, texts))
        print(f"{sum(map(len, texts)) / (time.process_time() - began) / 1e6:6.1f}  {name} ({found:,} found)")

    rules = parse(RULES.read_text())
    for name, matcher in (RULES.name, Matcher(rules)), ("random words", Matcher(parse(_random_rules(texts)))):
        timed(f"{len(matcher.rules.rules)} rules, {name}", lambda text, it=matcher: len(list(it.matches(text))), texts)
    patterns = {pattern for node in rules.nodes for pattern in getattr(node, "patterns", ())} - {"*"}
    peer = re.compile(r"\b(?:{})\b".format("|".join(re.escape(p).replace(r"\*", r"\w*") for p in patterns)), re.I)
    timed("one regular expression for just their words, a twentieth", lambda text: len(peer.findall(text)), texts[::20])
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "encyclopedia.txt")).write_text("\n\n".join(articles))
        cost = measure([*SALTICID, "match", RULES, file, "--json"])
    print(f"{size / cost.cpu / 1e6:6.1f}  the whole command, on one file ({cost.peak_mb:.0f} MB at most)")


def _random_rules(texts: list[str]) -> str:
    """Of the 3,000 commonest words with four letters or more, and their stems."""
    common = Counter(re.findall(r"\b[a-z]{4,}\b", " ".join(texts[::40]))).most_common(3000)
    terms = [term for word, _ in common for term in (word, word[:5] + "*")]
    forms = ["{}[+<5]{}", "({}[/]{})[&<4]{}", "{}[&]{}[&]!{}", "{}[+]{}"]
    draw = random.Random(0)
    return "\n".join(draw.choice(forms).format(*draw.sample(terms, 3)) for _ in range(50))


def learning() -> None:
    parts = {"first sentence": subjects.first_sentence, "first paragraph": subjects.opening, "whole article": str}
    for name, part in parts.items():
        print(f"{name:22} examples  rules  accuracy  naive Bayes")
        rows = []
        for subject in subjects.subjects():
            examples = ours = theirs = 0
            sizes = []
            for training, held_out in subjects.folds(subject, part):
                rules = parse(learn(training, 30))
                sizes.append(len(rules.rules))
                examples += len(held_out)
                ours += len(score(rules, held_out).mistakes)
                theirs += subjects.naive_bayes(training, held_out)
            rows.append((examples, statistics.mean(sizes), 1 - ours / examples, 1 - theirs / examples))
            _show(subject, *rows[-1])
        _show("mean", *map(statistics.mean, zip(*rows, strict=True)))


def _show(name: str, examples: float, rules: float, ours: float, theirs: float) -> None:
    print(f"  {name:20} {examples:8.0f} {rules:6.1f} {ours:9.1%} {theirs:12.1%}", flush=True)
