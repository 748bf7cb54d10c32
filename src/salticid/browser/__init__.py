"""Chromium, and the script that runs inside its pages. It has no network but the crawler's."""
