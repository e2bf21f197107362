"""Give words that were typed without accents their usual spelling."""

from collections.abc import Mapping, Sequence

import numpy as np

from clir.translate.recover.evidence import COMMON, Evidence
from clir.translate.recover.rules import open_rules
from clir.translate.recover.trie import is_plain_word

_BUDGET = 0.5
# A spelling seen this seldom is noise if another is this many times as common.
_NOISE_COUNT = 2
_NOISE_RATIO = 3
_SURE_RATIO = 25


class Respeller:
    def __init__(self, evidence: Evidence, arrays: Mapping[str, np.ndarray]) -> None:
        self._evidence = evidence
        self._trie = arrays["source_trie"]
        self._rules = open_rules(arrays, "accents")

    def respell(self, tokens: Sequence[str]) -> list[str]:
        # Someone who types one accent can type them all, so their known words are as meant.
        bare = all(map(str.isascii, tokens))
        return [self._respell(token, bare) for token in tokens]

    def _respell(self, word: str, bare: bool) -> str:
        evidence = self._evidence
        number = evidence.vocabulary.id(word)
        count = evidence.counts[number] if number else 0
        if count >= COMMON or not is_plain_word(word):
            return word
        matches = self._rules.rewrite(word, self._trie, _BUDGET)
        best_count, best = max(((evidence.counts[m[3]], m[3]) for m in matches), default=(0, 0))
        if best == number or best_count <= count:
            return word
        if count:
            ratio = _NOISE_RATIO if count <= _NOISE_COUNT else _SURE_RATIO
            meanings = dict(evidence.senses[number][:1])
            same = set(meanings) <= {word, *dict(evidence.senses[best])}
            if not (same or (bare and best_count >= ratio * count)):
                return word
        return evidence.vocabulary.word(best)
