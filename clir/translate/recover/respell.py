"""Before phrase lookup: put back missing accents, and tell abbreviations from words."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from clir.text.analyzer import STOP_WORDS
from clir.text.operators import OPERATORS
from clir.text.tokenizer import tokenize_cased
from clir.translate.recover.evidence import LONGEST_ABBREVIATION, Evidence
from clir.translate.recover.rules import open_rules
from clir.translate.recover.trie import is_plain_word

_BUDGET = 0.5
_COMMON = 200
# A spelling seen this seldom is noise if another is this many times as common.
_NOISE_COUNT = 2
_NOISE_RATIO = 3
_SURE_RATIO = 25
_LOAN_USE = -2.5
_CAPITALS = re.compile(rf"\b[A-Z]{{2,{LONGEST_ABBREVIATION}}}\b")
_LEADING = 3
_FUNCTION_WORD_SHARE = 1e-3


class Respeller:
    def __init__(self, evidence: Evidence, arrays: Mapping[str, np.ndarray]) -> None:
        self._evidence = evidence
        self._trie = arrays["source_trie"]
        self._rules = open_rules(arrays, "accents")
        self._function_count = _FUNCTION_WORD_SHARE * int(np.sum(evidence.counts))

    def respell(self, tokens: Sequence[str], text: str) -> list[str]:
        words = list(tokens)
        if "accents" not in self._evidence.without:
            # Someone who types one accent can type them all, so their known words are as meant.
            bare = all(map(str.isascii, tokens))
            words = [self._respell(token, bare) for token in tokens]
        for place in self._abbreviations(tokens, text):
            words[place] = tokens[place].upper()
        return words

    def _abbreviations(self, tokens: Sequence[str], text: str) -> list[int]:
        """Where a known word is probably the target language's abbreviation, as `ALS` in German."""
        if len(tokens) == 1:
            # Nobody searches for a function word, whatever its case.
            places = [0] if self._is_function_word(tokens[0]) else []
        elif _CAPITALS.search(text) and not text.isupper():
            cased = tokenize_cased(text)[: len(tokens)]
            places = [place for place, token in enumerate(cased) if token.isupper()]
        else:
            return []
        return [place for place in places if self._is_ambiguous(tokens[place])]

    def _is_function_word(self, word: str) -> bool:
        common = self._evidence.count(word) >= self._function_count
        return common and not STOP_WORDS.isdisjoint(self._meanings(word)[:_LEADING])

    def _is_ambiguous(self, word: str) -> bool:
        if not _CAPITALS.fullmatch(word.upper()) or word.upper() in OPERATORS:
            return False
        return self._evidence.targets.has(word) and self._meanings(word)[:1] not in ([], [word])

    def _meanings(self, word: str) -> list[str]:
        return [text for text, _ in self._evidence.senses[self._evidence.vocabulary.id(word)]]

    def _respell(self, word: str, bare: bool) -> str:
        evidence = self._evidence
        number = evidence.vocabulary.id(word)
        count = evidence.counts[number] if number else 0
        if count >= _COMMON or not is_plain_word(word):
            return word
        matches = self._rules.rewrite(word, self._trie, _BUDGET)
        best_count, best = max(((evidence.counts[m[3]], m[3]) for m in matches), default=(0, 0))
        if best == number or best_count <= count:
            return word
        meanings = dict(evidence.senses[best])
        use = evidence.targets.use(word) if evidence.targets.has(word) else None
        if use is not None and use > _LOAN_USE and word not in meanings:
            return word  # `Burger` is not `Bürger`
        if count:
            same = set(self._meanings(word)[:1]) <= {word, *meanings}
            seldom = count <= _NOISE_COUNT
            outnumbered = best_count >= count * (_NOISE_RATIO if seldom else _SURE_RATIO)
            if not ((same and (bare or seldom)) or (bare and outnumbered)):
                return word
        return evidence.vocabulary.word(best)
