"""Files of rules."""

import os
import re

from salticid.inputs import text_files
from salticid.rules import Source
from salticid.rules.parser import MAX_CHARACTERS

_PASTED = re.compile("[\u200b\u2060]")  # They come along unseen when a rule is copied from a page.


def read(path: str | os.PathLike[str]) -> Source:
    """The file's text, for `rules.parse`."""
    return Source(_PASTED.sub("", text_files.read(path, MAX_CHARACTERS)), str(path))
