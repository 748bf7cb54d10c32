"""Turns pages into clean data. Nothing here does I/O.

`extract` is the way in, and gives a `document`. A page of HTML passes through:

reader, layout, roles      nested boxes that hold passages of text, and what each box says that it is
pruning, selection, tally  which passages are the main content, given the page's `genre` and `headline`
blocks, inline, tables     those as text and Markdown
metadata, dates, language  the other fields

The rest stand alone: `template` drops what a site repeats, `posts` reads forums, `volatile` and `diff` compare two
versions, `words` splits and stems, and `odds` adds up evidence.
"""
