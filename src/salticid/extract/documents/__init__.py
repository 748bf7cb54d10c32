"""Reads the files that are not web pages: PDF, Office, OpenDocument, EPUB and Markdown.

Start at `read`. Each format is converted to simple HTML (`converted`), which becomes blocks as a page does:

pdf, pdf_lines, pdf_tables, pdf_layout              words from PDFium, then lines, tables and other blocks
office, office_repairs, office_limits, office_html  DOCX, XLSX, PPTX, ODT, ODS and ODP, around the anydoc library
epub, markdown

`package` opens the zipped formats, within limits.
"""
