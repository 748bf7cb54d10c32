"""Trains the classifier that chooses a page's content: `python -m benchmarks.train_extraction [--check]`.

It needs `pip install torch`, and the data of `benchmarks/extraction.py`. The labels are other people's work:

- WCXB, 1,497 pages of seven kinds, by Murrough Foley (2026), CC BY 4.0.
  https://github.com/Murrough-Foley/web-content-extraction-benchmark
- The article extraction benchmark, 181 pages, by Scrapinghub (2019), MIT.
  https://github.com/scrapinghub/article-extraction-benchmark

With `--check` it writes nothing, and scores each page by weights that were trained without the page's domain.
"""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import Linear, functional

from benchmarks.extraction import WORD, Sample, all_samples, print_scores
from salticid.extract import classifier, extract, selection
from salticid.extract.document import Document
from salticid.extract.features import Measures
from salticid.extract.regions import divide

FOLDS, NETWORKS = 5, 3
HIDDEN, MESSAGE, MIXED = 64, 12, 32
EPOCHS, PAGES_IN_BATCH, RATE, DECAY, DROPOUT = 8, 16, 6e-3, 0.3, 0.1
SHINGLE = 4


class Example(NamedTuple):
    """A page or a batch of pages. The last dimension of the first three is the unit."""

    features: torch.Tensor
    groups: torch.Tensor
    truth: torch.Tensor  # The share of its words that are content, its number of words, and its size.
    wanted: torch.Tensor  # For each page, the number of words in its true text.


def labels(texts: Sequence[str], truth: str) -> np.ndarray:
    """The share of each text's words that is in the true text. Of two copies, the one amid content gets them."""
    true, units = WORD.findall(truth.lower()), [WORD.findall(text.lower()) for text in texts]
    words, sizes = [word for unit in units for word in unit], np.array(list(map(len, units)))
    shingles = {tuple(true[start : start + SHINGLE]) for start in range(len(true))}
    covered = np.zeros(len(words))
    for start in range(len(words)):
        if tuple(words[start : start + SHINGLE]) in shingles:
            covered[start : start + SHINGLE] = 1
    lines = {tuple(WORD.findall(line)) for line in re.split(r"[\n|\t]", truth.lower())}
    parts = zip(units, np.split(covered, sizes.cumsum()[:-1]), strict=True)
    found = np.array([0 if not unit else 1 if tuple(unit) in lines else part.mean() for unit, part in parts], float)
    support = np.convolve(found * np.minimum(sizes, 30), np.ones(7))[3:-3]
    left = Counter(true)
    for unit in np.lexsort((-support, -np.round(2 * found))):
        counts = Counter(units[unit])
        available = (counts & left).total() / max(1, sizes[unit])
        found[unit] = available if found[unit] >= 0.3 else min(available, found[unit])
        if found[unit] > 0.5:
            left.subtract(counts)
    return found


def example_of(sample: Sample) -> Example | None:
    page = extract.read(sample.html, sample.url)
    if not (division := divide(page.layout)).units:
        return None
    measures, passages = Measures(page.layout, division, page.hints), page.layout.passages
    spans = zip(measures.starts, measures.passages, strict=True)
    texts = ["\n".join(passage.text for passage in passages[start : start + length]) for start, length in spans]
    truth = np.array([labels(texts, sample.truth), [len(WORD.findall(text)) for text in texts], measures.size + 5])
    arrays = measures.features(), measures.groups(), truth.astype(np.float32), [len(WORD.findall(sample.truth))]
    return Example(*map(torch.tensor, arrays))


def batch_of(examples: Sequence[Example]) -> Example:
    groups, offset = [], 0
    for example in examples:
        groups.append(example.groups + offset)
        offset += example.groups.amax(dim=1, keepdim=True) + 1
    features, _, truth, wanted = (torch.cat(parts, dim=-1) for parts in zip(*examples, strict=True))
    return Example(features, torch.cat(groups, dim=1), truth, wanted)


def totals(values: torch.Tensor, group: torch.Tensor) -> torch.Tensor:
    return torch.zeros(int(group.max()) + 1, *values.shape[1:]).index_add(0, group, values)


class Network(torch.nn.Module):
    """What `classifier.log_odds` computes, with a row for each unit."""

    def __init__(self, features: torch.Tensor, groups: int) -> None:
        super().__init__()
        self.mean, self.spread = features.mean(dim=1), features.std(dim=1) + 0.05
        self.hidden = Linear(len(features), HIDDEN)
        self.alone, self.message = Linear(HIDDEN, 1), Linear(HIDDEN, MESSAGE)
        self.mixed, self.change = Linear(HIDDEN + MESSAGE * (groups + 2) + 2 * groups, MIXED), Linear(MIXED, 1)

    def forward(self, batch: Example) -> tuple[torch.Tensor, torch.Tensor]:
        inputs = functional.dropout((batch.features.T - self.mean) / self.spread, DROPOUT)
        hidden = functional.dropout(self.hidden(inputs).relu(), DROPOUT)
        alone, message, size = self.alone(hidden), self.message(hidden).tanh(), batch.truth[2, :, None]
        shared = torch.hstack([message * size.sqrt(), size.sqrt(), size * alone.sigmoid(), size])
        sums = [totals(shared, group).index_select(0, group) for group in batch.groups]
        content = sums[-1][:, -2:-1]
        context = [
            hidden,
            message.roll(1, 0),
            message.roll(-1, 0),
            *(one[:, :-3] / one[:, -3:-2] for one in sums),
            *(one[:, -2:-1] / one[:, -1:] for one in sums),
            *(one[:, -2:-1] / (content + 1) for one in sums[:-1]),
            content.log1p() / 5,
        ]
        return alone[:, 0], (alone + self.change(self.mixed(torch.hstack(context)).relu()))[:, 0]

    def loss(self, batch: Example) -> torch.Tensor:
        """Cross-entropy, with each page of about the same weight, less the expected F1."""
        (alone, final), (share, words, _), page = self(batch), batch.truth, batch.groups[-1]
        weight = words.clamp(max=200) / (batch.wanted + 0.3 * totals(words, page) + 50)[page] / len(batch.wanted)
        first, second = (
            functional.binary_cross_entropy_with_logits(odds, share, weight, reduction="sum") for odds in (alone, final)
        )
        kept = final.sigmoid() * words
        return 0.3 * first + second - (2 * totals(kept * share, page) / (totals(kept, page) + batch.wanted)).mean()

    def weights(self) -> classifier.Weights:
        """The first layer takes over the scaling of the features."""
        with torch.no_grad():
            self.hidden.weight /= self.spread
            self.hidden.bias -= self.hidden.weight @ self.mean
            return {name: torch.column_stack([one.weight, one.bias]).numpy() for name, one in self.named_children()}


def train(examples: Sequence[Example]) -> classifier.Weights:
    torch.manual_seed(0)
    networks = [train_one(examples) for _ in range(NETWORKS)]
    return {name: np.stack([network[name] for network in networks]) for name in networks[0]}


def train_one(examples: Sequence[Example]) -> classifier.Weights:
    network = Network(batch_of(examples).features, len(examples[0].groups))
    optimizer = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY)
    batches = [batch for _ in range(EPOCHS) for batch in torch.randperm(len(examples)).split(PAGES_IN_BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, total_steps=len(batches), pct_start=0.15)
    for batch in batches:
        optimizer.zero_grad()
        network.loss(batch_of([examples[index] for index in batch])).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimizer.step()
        schedule.step()
    return network.weights()


def main() -> None:
    torch.set_num_threads(1)
    samples = list(all_samples())
    labelled = [(sample.domain_hash % FOLDS, example) for sample in samples if (example := example_of(sample))]
    if "--check" not in sys.argv:
        np.savez(Path(classifier.__file__).with_suffix(".npz"), **train([example for _, example in labelled]))
        return
    trained = [train([example for fold, example in labelled if fold != left_out]) for left_out in range(FOLDS)]
    texts = []
    for sample in samples:
        page = extract.read(sample.html, sample.url)
        blocks, _ = selection.main_content(page.layout, page.hints, page.resolve, trained[sample.domain_hash % FOLDS])
        texts.append(Document(tuple(blocks)).text)
    print_scores(samples, {"cross-validated": texts})


if __name__ == "__main__":
    main()
