"""Learns a short list of rules from labelled examples, by covering the positive ones greedily.

Each step takes the candidate that gains most, of those that match a new example. One that is matched already still
counts for a little: of two words that each add one example, the commoner is less likely to be there by chance.
"""

from collections.abc import Sequence

from salticid.errors import Error, UsageError
from salticid.rules.candidates import Candidate, Corpus
from salticid.rules.examples import Example, Score, score
from salticid.rules.parser import parse

FOLDS = 4
_AGAIN = 0.3  # What is left of a positive example's worth after each rule that matches it,
_TIMES = 3  # up to so many.
_PENALTY = 4.0  # For a negative example.
_PENALTY_AGAIN = 2.0
_OPERATOR_COST = 0.03  # For each positive example: there are many more pairs than words, so some fit by luck.
_LEAST_GAIN = 0.9


def learn(examples: Sequence[Example], most: int) -> str:
    """Learn at most `most` rules, and return them as the text of a rule file."""
    corpus = Corpus(examples)
    if not (corpus.positives and corpus.negatives):
        raise UsageError(f"All the examples are {'positive' if corpus.positives else 'negative'}. Give some of each.")
    if not (chosen := _choose(corpus, most)):
        raise Error("No word or phrase tells the positive examples from the negative ones. Give more examples.")
    width = max(len(rule.text) for rule in chosen)
    lines = [
        f"# Learned from {corpus.positives.bit_count():,} positive and {corpus.negatives.bit_count():,} negative"
        " examples. Beside each rule is how many of each it matches."
    ]
    for rule in chosen:
        right, wrong = ((rule.examples & kind).bit_count() for kind in (corpus.positives, corpus.negatives))
        lines.append(f"{rule.text:{width}}  # +{right} -{wrong}")
    return "\n".join(lines) + "\n"


def cross_validate(examples: Sequence[Example], most: int) -> Score | None:
    """Each example is tested on rules that were learned without it. None if there are too few for that."""
    ordered = sorted(examples, key=lambda example: example.positive)
    positives = sum(example.positive for example in examples)
    if min(positives, len(examples) - positives) < 2 * FOLDS:
        return None
    mistakes = []
    for fold in range(FOLDS):
        held_out = ordered[fold::FOLDS]
        try:
            rules = learn([example for n, example in enumerate(ordered) if n % FOLDS != fold], most)
            mistakes += score(parse(rules), held_out).mistakes
        except Error:
            mistakes += [(example, None) for example in held_out if example.positive]
    return Score(len(examples), positives, mistakes)


def _choose(corpus: Corpus, most: int) -> list[Candidate]:
    candidates = corpus.candidates()
    matched = [corpus.positives] + [0] * (_TIMES - 1)  # The positive examples that no rule matches, one rule, ...
    spared = corpus.negatives
    operator_cost = _OPERATOR_COST * corpus.positives.bit_count()

    def gain(rule: Candidate) -> float:
        worth = sum(_AGAIN**times * (rule.examples & those).bit_count() for times, those in enumerate(matched))
        newly_wrong, wrong = ((rule.examples & those).bit_count() for those in (spared, corpus.negatives))
        return worth - _PENALTY * newly_wrong - _PENALTY_AGAIN * (wrong - newly_wrong) - operator_cost * rule.operators

    chosen: list[Candidate] = []
    while len(chosen) < most and candidates and gain(best := max(candidates, key=gain)) >= _LEAST_GAIN:
        chosen.append(best)
        hit = best.examples
        matched = [now & ~hit | before & hit for before, now in zip([0, *matched], matched, strict=False)]
        spared &= ~hit
        candidates = [rule for rule in candidates if rule.examples & matched[0]]
    return chosen
