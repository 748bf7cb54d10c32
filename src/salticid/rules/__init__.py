"""The rule language: which sentences of a text match, and with which words.

tokens, parser, builder, nodes   `parse` turns rules into a flat list of nodes; `errors` points at mistakes
sentences, words, abbreviations  how a text is split
matcher, spans                   where each node matches
lexicon, sieve                   prefilters, which pick the few rules that a sentence's words make possible
examples, learning               scoring rules on labelled sentences, and learning them
files, example_files, prose      reading rules, examples, and the texts to match
volunteers                       the same matching in other people's browsers
"""

from salticid.rules.errors import RuleError, Source
from salticid.rules.matcher import Match, Matcher
from salticid.rules.nodes import RuleSet
from salticid.rules.parser import parse

__all__ = ["Match", "Matcher", "RuleError", "RuleSet", "Source", "parse"]
