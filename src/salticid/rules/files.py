"""Files of rules."""

import logging
import os
import re

from salticid.inputs import text_files
from salticid.rules import RuleSet, Source, parse
from salticid.rules.parser import MAX_CHARACTERS

_PASTED = re.compile("[\u200b\u2060]")  # They come along unseen when a rule is copied from a page.


def read(path: str | os.PathLike[str]) -> Source:
    """The file's text, for `rules.parse`."""
    return Source(_PASTED.sub("", text_files.read(path, MAX_CHARACTERS)), str(path))


def load(rules: str | os.PathLike[str]) -> RuleSet:
    """A string is the rules themselves, and never the name of a file. Warnings are logged."""
    parsed = parse(rules if isinstance(rules, str) else read(rules))
    for warning in parsed.warnings:
        logging.getLogger("salticid").warning(str(warning))
    return parsed
