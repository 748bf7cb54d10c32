"""Forums: learning which links lead to threads, and reading their posts."""
