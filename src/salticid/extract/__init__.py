"""Extracts the main text, Markdown and metadata of pages. Nothing here does I/O, apart from loading its own weights.

Start at `extract`, which returns a `document.Document`. A page of HTML passes through:

metadata, publication, comments    read what it declares, its date and its readers' comments
markup                             rewrite formulas, code, footnotes, tabs and images into one form each
reader, layout                     walk it once, into boxes and passages of text
regions, features, classifier      divide it into units, and score them
structure, body, selection         choose the main content
blocks, tables, inline             write that as text and Markdown

`documents` reads other formats. The rest stand alone: `comparison` compares two captures, `words` tokenizes and stems,
and `odds` converts between probabilities and log odds.
"""

VERSION = 6  # A cache key: raise it whenever the output changes. It is here so that reading a cache loads no extractor.
