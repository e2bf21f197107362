"""Near-duplicate texts, by datasketch's MinHash over pairs of words."""

import re
from itertools import pairwise

from datasketch import LeanMinHash, MinHash, MinHashLSH
from xxhash import xxh32_intdigest

SIMILARITY = 0.8  # Jaccard
BANDS, ROWS = 16, 6
MOST_COMPARED = 50

_WORD = re.compile(r"\w+")


class Duplicates:
    def __init__(self) -> None:
        self._empty = MinHash(BANDS * ROWS, hashfunc=xxh32_intdigest)
        self._index = MinHashLSH(num_perm=BANDS * ROWS, params=(BANDS, ROWS))
        self._sketches: list[LeanMinHash] = []

    def original(self, text: str) -> int | None:
        """The number of the earlier text that this one nearly repeats; None if it is new.

        Only new texts are numbered, from 0.
        """
        sketch = self._empty.copy()
        words = ["", *_WORD.findall(text.casefold()), ""]
        sketch.update_batch([f"{first} {second}".encode() for first, second in pairwise(words)])
        for number in sorted(self._index.query(sketch))[:MOST_COMPARED]:
            if sketch.jaccard(self._sketches[number]) >= SIMILARITY:
                return int(number)
        self._index.insert(len(self._sketches), sketch)
        self._sketches.append(LeanMinHash(sketch))
        return None
