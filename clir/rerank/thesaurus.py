"""A thesaurus as sorted keys: which runs of terms name a concept, and what else names it."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from clir.formats.thesaurus import Term
from clir.jit import kernel
from clir.retrieval import TextAnalyzer

LONGEST_NAME = 5
SYNONYM_TERMS = 8


class Thesaurus:
    """A name's key is the sum of its terms' hashes, so `Cancer, Breast` is `breast cancer`.

    `keys` is sorted, with `concepts` alongside. Concept c has the commonest terms of its names in
    `synonyms[offsets[c]:offsets[c + 1]]`, as text: `term share term share ...`.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays = arrays
        self._keys, self._concepts = arrays["keys"], arrays["concepts"]

    @classmethod
    def build(cls, entries: Iterable[Term], analyzer: TextAnalyzer) -> "Thesaurus":
        names: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)
        for entry in entries:
            if entry.language == analyzer.language:
                terms = analyzer.terms(entry.text)
                if 0 < len(terms) <= LONGEST_NAME:
                    names[entry.concept].add(tuple(sorted(terms)))
        keys, concepts, offsets, synonyms = array("Q"), array("i"), array("q", [0]), bytearray()
        for concept, variants in enumerate(names.values()):
            keys.extend(sum(map(_hash, name)) for name in sorted(variants))
            concepts.extend([concept] * len(variants))
            counts = Counter(term for name in sorted(variants) for term in dict.fromkeys(name))
            shares = [f"{t} {n / len(variants):.2g}" for t, n in counts.most_common(SYNONYM_TERMS)]
            synonyms += " ".join(shares).encode()
            offsets.append(len(synonyms))
        order = np.argsort(keys, kind="stable")
        arrays = {
            "keys": np.asarray(keys)[order],
            "concepts": np.asarray(concepts)[order],
            "offsets": np.asarray(offsets),
            "synonyms": np.frombuffer(synonyms, np.uint8),
        }
        for values in arrays.values():
            values.flags.writeable = False  # like mapped arrays, so that the kernel compiles once
        return cls(arrays)

    def find(self, texts: Sequence[Sequence[str]]) -> np.ndarray:
        """The concept named by each run of terms, or -1: texts by starts by lengths less one."""
        width = max(map(len, texts))
        known = {term: _hash(term) for term in set().union(*texts)}
        rows = [[*map(known.__getitem__, text), *[0] * (width - len(text))] for text in texts]
        found = np.full((len(texts), width, LONGEST_NAME), -1, np.int32)
        _find(self._keys, self._concepts, np.array(rows, np.uint64), found)
        return found

    def synonyms(self, concept: int) -> dict[str, float]:
        """The terms of a concept's names, each with the share of the names that hold it."""
        start, end = self.arrays["offsets"][concept : concept + 2]
        fields = self.arrays["synonyms"][start:end].tobytes().decode().split()
        return dict(zip(fields[::2], map(float, fields[1::2]), strict=True))


def _hash(term: str) -> int:
    """Never 0, and small enough that a name's sum does not overflow."""
    return xxh3_64_intdigest(term.encode(errors="replace")) >> 4 | 1


@kernel
def _find(keys: np.ndarray, concepts: np.ndarray, hashes: np.ndarray, found: np.ndarray) -> None:
    texts, width = hashes.shape
    for text in range(texts):
        for start in range(width):
            key = np.uint64(0)
            for end in range(start, min(start + LONGEST_NAME, width)):
                if hashes[text, end] == 0:
                    break
                key += hashes[text, end]
                low, size = 0, len(keys)
                while size > 1:
                    half = size // 2
                    low += half * (keys[low + half - 1] < key)
                    size -= half
                if size and keys[low] == key:
                    found[text, start, end - start] = concepts[low]
