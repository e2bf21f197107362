"""Keys that tell hypotheses apart as queries rather than as strings."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from xxhash import xxh3_64_intdigest

from clir.text.analyzer import Analyzer

_analyzer = cache(Analyzer)


def term_keys(words: Iterable[str], language: str) -> np.ndarray:
    """For each word, the sum of the hashes of its index terms: 0 for a stop word.

    Summed over a hypothesis, modulo 2^64, the keys identify its bag of terms. An unknown
    language, like that of a moses.ini, is taken to be English.
    """
    terms = _analyzer(language or "en").terms
    sums = (sum(xxh3_64_intdigest(term.encode()) for term in terms(word)) for word in words)
    return np.fromiter((total % 2**64 for total in sums), np.uint64)
