"""Rewrites stored HTML and CSS for replay and the offline copy: each address anew, and nothing that acts alone."""

from salticid.web.rewriter.css import decode_css, rewrite_css
from salticid.web.rewriter.links import File, Links, Use
from salticid.web.rewriter.markup import Rewriter

__all__ = ["File", "Links", "Rewriter", "Use", "decode_css", "rewrite_css"]
