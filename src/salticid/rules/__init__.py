"""The rule language: which sentences of a text match, and with which words. No I/O.

`parse` turns rules into a flat list of nodes (`nodes`). `Matcher` splits a text into `sentences` and `words`, picks
the few rules that a sentence's words make possible (`lexicon`), and works out where each node matches (`spans`).
"""

from salticid.rules.matcher import Match, Matcher
from salticid.rules.mistakes import RuleError, Source
from salticid.rules.nodes import RuleSet
from salticid.rules.parser import parse

__all__ = ["Match", "Matcher", "RuleError", "RuleSet", "Source", "parse"]
