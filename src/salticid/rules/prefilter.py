"""What `Lexicon.possible` does for one sentence, done for a long text at once.

Looking up every word is half the cost of matching, and most words are nothing to the rules. Here array operations pass
over the plain words whose first and last letters fit no pattern, and only the rest are looked up.
"""

from collections.abc import Iterator

import numpy as np

from salticid.rules.lexicon import Lexicon, plainer

_HEAD, _TAIL, _WHOLE = 6, 4, 8  # How many bytes of a wildcard's start, of its end, and of a whole word are compared.
_HASH_BITS = 16
_ODD = np.uint64(0x9E3779B97F4A7C15)
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(_WHOLE + 1)], np.uint64)
_NOT_PLAIN = bytes(byte > 127 or byte in b"'.," for byte in range(256))
_MARGIN = b" " * _WHOLE


class _Filter:
    """A set of short byte strings, as integers. Like a Bloom filter, it may claim a few that it lacks."""

    def __init__(self, members: set[bytes]) -> None:
        self.sizes = set(map(len, members))
        self._table = np.zeros(1 << _HASH_BITS, bool)
        self._table[self._hashes(np.array([int.from_bytes(member, "little") for member in members], np.uint64))] = True

    def has(self, values: np.ndarray) -> np.ndarray:
        return self._table.take(self._hashes(values))

    def _hashes(self, values: np.ndarray) -> np.ndarray:
        hashes: np.ndarray = values * _ODD >> np.uint64(64 - _HASH_BITS)
        return hashes.view(np.int64)


class Prefilter:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        patterns = [pattern.encode().split(b"*") for pattern in lexicon.patterns]
        wildcards = [(parts[0], parts[-1]) for parts in patterns if len(parts) > 1]
        self._whole = _Filter({parts[0][:_WHOLE] for parts in patterns if len(parts) == 1})
        self._heads = _Filter({head[:_HEAD] for head, tail in wildcards if len(head) >= len(tail)})
        self._tails = _Filter({tail[-_TAIL:] for head, tail in wildcards if len(head) < len(tail)})

    def possible(self, sentences: list[str]) -> Iterator[int]:
        """For each sentence, a bit for each rule that it has the words for."""
        encoded = [sentence.encode(errors="replace") for sentence in sentences]
        data = plainer(b" ".join([_MARGIN, *encoded, _MARGIN])).replace(b". ", b"  ")
        starts, ends = self._suspects(data)
        sentence_ends = len(_MARGIN) + (np.fromiter(map(len, encoded), np.intp, len(encoded)) + 1).cumsum()
        bits, bits_of = [0] * len(sentences), self._lexicon.bits_of
        places = sentence_ends.searchsorted(starts).tolist(), starts.tolist(), ends.tolist()
        for number, start, end in zip(*places, strict=True):
            bits[number] |= bits_of[data[start:end]]
        return map(self._lexicon.rules_with, bits)

    def _suspects(self, data: bytes) -> tuple[np.ndarray, np.ndarray]:
        """The starts and ends of the chunks that may match a word of the rules."""
        in_chunk = np.frombuffer(data, np.uint8) != ord(" ")
        edges = (in_chunk[1:] != in_chunk[:-1]).nonzero()[0] + 1
        starts, ends = edges[::2], edges[1::2]
        eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))  # The eight bytes from each place on.
        first, last = eights[starts], eights[ends - 8]
        suspect = self._whole.has(first & _LOW_BYTES.take(ends - starts, mode="clip"))
        for size in self._heads.sizes:
            suspect |= self._heads.has(first & _LOW_BYTES[size])
        for size in self._tails.sizes:
            suspect |= self._tails.has(last >> np.uint64(64 - 8 * size))
        suspect[ends.searchsorted(np.frombuffer(data.translate(_NOT_PLAIN), bool).nonzero()[0])] = True
        return starts[suspect], ends[suspect]
