"""Before phrase lookup: put back missing accents, and tell abbreviations from words."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from clir.text.analyzer import STOP_WORDS
from clir.text.operators import OPERATORS
from clir.text.tokenizer import tokenize_cased
from clir.translate.recover.generator import LONGEST_ABBREVIATION, CandidateGenerator
from clir.translate.recover.rules import open_rules
from clir.translate.recover.targets import Targets
from clir.translate.recover.trie import is_plain_word

_BUDGET = 0.5
_COMMON = 5000
# A spelling seen this seldom may be a slip in the parallel text.
_NOISE_COUNT = 2
# Odds in favour of a word as typed. The first is the prior that the writer can type accents; the
# second applies if the text has an accent anywhere.
_ACCENT_KEYBOARD_ODDS = 15.0
_ACCENTS_TYPED = 25.0
# A word that translates as itself is often target-language text on the corpus's source side.
_UNTRANSLATED_ODDS = 0.2
_TOPIC_POWER = 0.7
_LEAST_LIFT = -3.0
_CAPITALS = re.compile(rf"\b[A-Z]{{2,{LONGEST_ABBREVIATION}}}\b")
_LONE_CAPITAL = re.compile(r"\w\s+[A-Z]\b")
_LEADING = 3
_FUNCTION_WORD_SHARE = 1e-3


class Respeller:
    def __init__(
        self, generator: CandidateGenerator, arrays: Mapping[str, np.ndarray], general: Targets
    ) -> None:
        self._general = general
        self._plain_share = float(arrays["plain_share"][0])
        self._generator = generator
        self._trie = arrays["source_trie"]
        self._rules = open_rules(arrays, "accents")
        self._function_count = _FUNCTION_WORD_SHARE * int(np.sum(generator.counts))

    def respell(self, tokens: Sequence[str], text: str) -> list[str]:
        words = list(tokens)
        if "accents" not in self._generator.without:
            # The longer a text without accents, the likelier that the writer left them out.
            odds = 1 + _ACCENT_KEYBOARD_ODDS * self._plain_share ** (len(tokens) - 1)
            if not all(token.isascii() for token in tokens if token.isalpha()):
                odds = _ACCENTS_TYPED
            words = [self._respell(token, odds) for token in tokens]
        for place in (*self._abbreviations(tokens, text), *_letters(tokens, text)):
            words[place] = tokens[place].upper()
        return words

    def _abbreviations(self, tokens: Sequence[str], text: str) -> list[int]:
        """The positions of known words that are probably abbreviations, as `ALS` in German."""
        if len(tokens) == 1:
            # Nobody searches for a function word alone, so take it for an abbreviation.
            places = [0] if self._is_function_word(tokens[0]) else []
        elif _CAPITALS.search(text) and not text.isupper():
            cased = tokenize_cased(text)[: len(tokens)]
            places = [place for place, token in enumerate(cased) if token.isupper()]
        else:
            return []
        return [place for place in places if self._is_ambiguous(tokens[place])]

    def _is_function_word(self, word: str) -> bool:
        common = self._generator.count(word) >= self._function_count
        return common and not STOP_WORDS.isdisjoint(self._meanings(word)[:_LEADING])

    def _is_ambiguous(self, word: str) -> bool:
        if not _CAPITALS.fullmatch(word.upper()) or word.upper() in OPERATORS:
            return False
        return self._generator.targets.has(word) and self._meanings(word)[:1] not in ([], [word])

    def _meanings(self, word: str) -> list[str]:
        return [text for text, _ in self._generator.senses[self._generator.vocabulary.id(word)]]

    def _respell(self, word: str, odds: float) -> str:
        """The likeliest spelling, with `odds` for the one that was typed."""
        generator = self._generator
        own = generator.vocabulary.id(word)
        count = generator.counts[own] if own else 0
        if count > (_NOISE_COUNT if odds == _ACCENTS_TYPED else _COMMON) or not is_plain_word(word):
            return word
        if len(word) == 1:  # vitamin C
            return word
        others = [m[3] for m in self._rules.rewrite(word, self._trie, _BUDGET) if m[3] != own]
        if not others:
            return word
        weight, best = max((self._weigh(number), number) for number in others)
        if self._meanings(word)[:1] in ([], [word]):
            odds *= _UNTRANSLATED_ODDS
        if count <= _NOISE_COUNT and not set(self._meanings(word)).isdisjoint(
            dict(generator.senses[best])
        ):
            odds = 1.0
        return (
            word if count and odds * self._weigh(own) >= weight else generator.vocabulary.word(best)
        )

    def _weigh(self, number: int) -> float:
        """A word's count, scaled by how typical its translation is of the collection."""
        generator = self._generator
        meaning = next(iter(dict(generator.senses[number])), "")
        general = self._general.use(meaning) if meaning else None
        if general is None or meaning in STOP_WORDS:
            return generator.counts[number]
        here = generator.targets.use(meaning)
        lift = _LEAST_LIFT if here is None else max(here - general, _LEAST_LIFT)
        return generator.counts[number] * math.exp(_TOPIC_POWER * lift)


def _letters(tokens: Sequence[str], text: str) -> list[int]:
    """The positions of letters used as labels: in `hepatitida A`, it is not Czech for `and`.

    Such a letter follows a word, and either ends the text or is a capital among small letters.
    """
    last = len(tokens) - 1
    places = [last] if last > 0 else []
    if _LONE_CAPITAL.search(text) and not (text.isupper() or text.istitle()):
        cased = tokenize_cased(text)[:last]
        places += [place for place, token in enumerate(cased) if place and token.isupper()]
    return [
        place
        for place in places
        if len(tokens[place]) == 1 and "a" <= tokens[place] <= "z" and tokens[place - 1].isalnum()
    ]
