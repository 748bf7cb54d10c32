"""All that a browser needs in order to match as we do, as data.

It includes what a letter is and how case folds, since a browser's Unicode tables are seldom of Python's version.
"""

import dataclasses
from typing import Any

from salticid.rules import RuleSet, abbreviations, sentences, words

_CODES = [*range(0x40000), *range(0xE0100, 0xE01F0)]  # The planes that have letters or marks.


def job_data(rules: RuleSet) -> dict[str, Any]:
    return {"rules": rules_of(rules), "language": language()}


def rules_of(rules: RuleSet) -> dict[str, Any]:
    needed = rules.needed_by(*(rule.node for rule in rules.rules))
    renumbered = {old: new for new, old in enumerate(needed)}
    nodes = [
        {"kind": type(node).__name__, **dataclasses.asdict(node), "parts": [renumbered[part] for part in node.parts]}
        for node in map(rules.nodes.__getitem__, needed)
    ]
    for node in nodes:
        if "gap" in node:
            node["gap"] = node["gap"]._asdict()
    return {
        "nodes": nodes,
        "roots": [renumbered[rule.node] for rule in rules.rules],
        "written": [*rules.definitions, *(rule.text for rule in rules.rules)],
    }


def language() -> dict[str, Any]:
    classes = {
        "alphanumeric": str.isalnum,
        "letter": str.isalpha,
        "digit": str.isdecimal,
        "lower": str.islower,
        "upper": str.isupper,
        "mark": words.is_mark,
    }
    return {
        "classes": {name: words.ranges(belongs, _CODES) for name, belongs in classes.items()},
        "folds": {letter: letter.casefold() for letter in map(chr, _CODES) if letter != letter.casefold()},
        "apostrophes": words.APOSTROPHES,
        "invisible": words.INVISIBLE,
        "breaks": sentences.BREAKS,
        "spaces": sentences.SPACES,
        "stops": sentences.STOPS,
        "wideStops": sentences.WIDE_STOPS,
        "closers": sentences.CLOSERS,
        "wideClosers": sentences.WIDE_CLOSERS,
        "reach": sentences.REACH,
        "maxWords": sentences.MAX_WORDS,
        "abbreviations": {
            "always": sorted(abbreviations.ALWAYS),
            "openers": sorted(abbreviations.OPENERS),
            "beforeNumbers": sorted(abbreviations.BEFORE_NUMBERS),
            "beforeLowerCase": sorted(abbreviations.BEFORE_LOWER_CASE),
        },
    }
