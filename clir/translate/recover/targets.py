"""The target words that cognates and copies may be, and how much each is used."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np

from clir.text.analyzer import Analyzer
from clir.translate.recover.trie import build_trie, is_plain_word
from clir.translate.vocabulary import Vocabulary

Collection = Callable[[], tuple[Sequence[str], np.ndarray]]
# Use is the log of a word's share of the text, counted from this middling share.
_USUAL_SHARE = 1e-4
_MOST_COGNATES = 300_000


class Targets(Protocol):
    trie: np.ndarray

    def word(self, number: int) -> str: ...

    def has(self, word: str) -> bool: ...

    def use(self, text: str) -> float | None:
        """How much the rarest word of a text is used; None if not at all."""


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
    """The words of the collection that is searched. Words with one stem count as one."""

    def __init__(self, words: Sequence[str], counts: np.ndarray, language: str) -> None:
        analyzer = Analyzer(language)
        self._terms = analyzer.terms
        self.word = words.__getitem__
        stems = list(map(analyzer.stem, words))
        totals = dict.fromkeys(stems, 0)
        for stem, count in zip(stems, counts.tolist(), strict=True):
            totals[stem] += count
        usual = _USUAL_SHARE * float(counts.sum())
        self._stem_use = {stem: math.log(max(count, 1) / usual) for stem, count in totals.items()}
        self._word_use = dict(zip(words, map(self._stem_use.__getitem__, stems), strict=True))
        self.has = self._word_use.__contains__
        common = np.sort(np.argsort(-counts.astype(np.int64), kind="stable")[:_MOST_COGNATES])
        plain = [number for number in common.tolist() if is_plain_word(words[number])]
        self.trie = build_trie([words[number] for number in plain], np.array(plain))

    def use(self, text: str) -> float | None:
        if (use := self._word_use.get(text)) is not None:
            return use
        try:
            return min(map(self._stem_use.__getitem__, self._terms(text)), default=0.0)
        except KeyError:
            return None
