"""Turns pages into clean data: main text, Markdown and metadata. Nothing here does I/O."""
