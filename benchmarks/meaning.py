"""What `--model` adds to the time of a query, over 100,000 chunks.

Embedding them would take half an hour, so a chunk's vector is the model's for its article's name, with noise. Queries
are embedded as usual.
"""

import gc
import random
import re
import statistics
import tarfile
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from sqlite3 import connect
from unittest.mock import patch
from urllib.parse import unquote

import numpy as np

import salticid
from benchmarks import grounds
from benchmarks.search import ARTICLES, FIRST, load, milliseconds, record, spread
from salticid.search import vectors
from salticid.search.index import SILENT

HOME = grounds.WORK / "meaning"
QUERIES_OF_EACH = 60


def articles() -> list[tuple[str, str, list[str]]]:
    with tarfile.open(ARTICLES) as archive:
        texts = {Path(one.name).stem: archive.extractfile(one).read().decode() for one in archive if one.isfile()}
    return [
        (f"http://wiki.example/{name}", unquote(name).replace("_", " "), text.split()) for name, text in texts.items()
    ]


def embed_roughly(folder: salticid.Site) -> None:
    encoder, rng = vectors.model("default", SILENT), np.random.default_rng(1)
    of_name = cache(lambda name, encode=encoder.encode: encode([name])[0])

    def encode(texts: Sequence[str]) -> list[np.ndarray]:
        return [of_name(text.partition("\n")[0]) + rng.normal(0, 0.05, 384).astype(np.float32) for text in texts]

    with patch.object(encoder, "encode", encode):
        folder.search("start", model="default")


def main() -> None:
    site, rng = articles(), random.Random(1)
    if not HOME.exists():
        load(HOME, (record(page, site, FIRST, rng) for page in site))
    embed_roughly(folder := salticid.open(HOME))
    with closing(connect(next(HOME.glob("index/vectors-*.sqlite")))) as db:
        print(f"{db.execute('SELECT count(*) FROM vectors').fetchone()[0]:,} chunks of {len(site):,} pages")
    gc.freeze()
    print("| Queries | Median ms | 95% within | With the model | 95% within | Ratio of medians |")
    for sort, form in {"One word": "{}", "Three words": "{} {} {}", "A question": "How is the {} of {} {}?"}.items():
        plain, fused = [], []
        for _ in range(QUERIES_OF_EACH):
            query = form.format(*rng.sample(re.findall(r"[a-z]{4,}", " ".join(rng.choice(site)[2])), 3))
            plain.append(milliseconds(folder.search, query))
            fused.append(milliseconds(folder.search, query, model="default"))
        ratio = statistics.median(fused) / statistics.median(plain)
        print(f"| {sort} | {spread(plain)} | {spread(fused)} | {ratio:.1f} |", flush=True)
