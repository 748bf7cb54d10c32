"""Data derived from the stored pages. It is cached under `index/`, which is safe to delete."""
