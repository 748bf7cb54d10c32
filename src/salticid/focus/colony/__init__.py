"""Spiders that learn: the classifier system that `lab biospider` studies, and the crawl order that uses it."""
