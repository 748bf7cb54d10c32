"""Extracts the main text, Markdown and metadata of pages. Nothing here does I/O.

Start at `extract`, which returns a `document.Document`. A page of HTML passes through:

reader, layout, roles       parse it into block elements and passages of text, and mark likely boilerplate
selection, genre, headline  choose the main content
blocks, inline              write it as text and Markdown
metadata, dates, language   fill in the other fields

`documents` reads PDF, Office, OpenDocument, EPUB and Markdown files into the same blocks.

The rest stand alone: `template` drops what a site repeats, `comparison` compares two captures, `words`
tokenizes and stems, and `odds` converts between probabilities and log odds.
"""
