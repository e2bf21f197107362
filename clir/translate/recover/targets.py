"""The target vocabulary that cognates and copies are matched to, with its word frequencies."""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Protocol

import numpy as np

from clir.text.analyzer import Analyzer
from clir.translate.recover.trie import build_trie, is_plain_word
from clir.translate.vocabulary import Vocabulary

# The sorted, folded words of a collection, and their counts
Collection = Callable[[], tuple[Sequence[str], np.ndarray]]
# The "use" of a word is ln(its relative frequency / this typical one).
_USUAL_SHARE = 1e-4
_MOST_PREPARED = 250_000


class Targets(Protocol):
    trie: np.ndarray

    def word(self, number: int) -> str: ...

    def has(self, word: str) -> bool: ...

    def use(self, text: str) -> float | None:
        """The use of the text's rarest word; None if one of its words never occurs."""


class SystemTargets:
    """The words of the system's parallel and monolingual text."""

    def __init__(self, vocabulary: Vocabulary, arrays: Mapping[str, np.ndarray]) -> None:
        self.trie = arrays["target_trie"]
        self.word = vocabulary.word
        self._id = vocabulary.id
        self._shares = arrays["target_shares"].data

    def has(self, word: str) -> bool:
        return self._shares[self._id(word)] > 0

    def use(self, text: str) -> float | None:
        share = min(self._shares[self._id(word)] for word in text.split())
        return math.log(share / _USUAL_SHARE) if share else None


class CollectionTargets:
    """The words of the collection that is searched. Words with one stem count as one.

    Only the commonest words go into the trie and the tables, which bounds the time to open.
    """

    def __init__(self, words: Sequence[str], counts: np.ndarray, language: str) -> None:
        analyzer = Analyzer(language)
        self._terms, self._words = analyzer.terms, words
        self.word = words.__getitem__
        numbers = np.sort(np.argsort(-counts.astype(np.int64), kind="stable")[:_MOST_PREPARED])
        common = list(map(self.word, numbers.tolist()))
        stem_numbers: dict[str, int] = {}
        stems = [stem_numbers.setdefault(s, len(stem_numbers)) for s in map(analyzer.stem, common)]
        totals = np.bincount(np.array(stems, np.int64), counts[numbers])
        use = np.log(np.maximum(totals, 1) / (_USUAL_SHARE * max(counts.sum(), 1)))
        self._least_use = float(use.min(initial=0.0))
        self._stem_use = dict(zip(stem_numbers, use.tolist(), strict=True))
        self._word_use = dict(zip(common, use[stems].tolist(), strict=True))
        plain = list(map(is_plain_word, common))
        self.trie = build_trie(list(compress(common, plain)), numbers[plain])

    def has(self, word: str) -> bool:
        if len(self._word_use) == len(self._words):
            return word in self._word_use
        place = bisect_left(self._words, word)
        return place < len(self._words) and self._words[place] == word

    def use(self, text: str) -> float | None:
        if (use := self._word_use.get(text)) is not None:
            return use
        uses = []
        for word in text.split():
            if (use := self._word_use.get(word)) is not None:
                uses.append(use)
                continue
            for term in self._terms(word):
                if term not in self._stem_use and not self.has(word):
                    return None
                uses.append(self._stem_use.get(term, self._least_use))
        return min(uses, default=0.0)
