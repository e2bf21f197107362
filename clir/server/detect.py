"""The language of a query, from the word counts that the translators and the index already hold.

A language gives a word the probability  (1 − NOVEL) · its frequency + NOVEL · p(its spelling),
where spelling is a letter trigram model of the language's words. The language that gives the
query's words the highest product wins.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from clir.text.analyzer import STOP_WORDS
from clir.text.normalize import fold
from clir.text.operators import split_operators
from clir.text.tokenizer import tokenize
from clir.translate.vocabulary import UNKNOWN, Vocabulary

NOVEL = 0.1
BORROWED = 0.02  # the share of a foreign query's words that are in the collection's language
DISCOUNT = 0.9  # a word seen once in a small corpus may be a stray from another language
SAMPLE = 50_000  # the commonest words train the spelling model
WORDS_READ = 50
STOP_WORD_FREQUENCY = 0.008  # assumed for each stop word, since an index does not count them

_SYMBOLS = 64  # the space, a to z, and the other letters hashed
_SMOOTHING = 10.0
_WORD = re.compile(r"[^\W\d_]{1,40}'?")


class Usage(NamedTuple):
    """The word frequencies of a language in one corpus."""

    frequency: Callable[[str], float]
    common_words: Sequence[str]


def vocabulary_usage(vocabulary: Vocabulary, counts: np.ndarray) -> Usage:
    total = max(1, int(counts.sum(dtype=np.int64)))

    def frequency(word: str) -> float:
        number = vocabulary.id(word)
        count = int(counts[number]) if UNKNOWN != number < len(counts) else 0
        return max(0.0, count - DISCOUNT) / total

    return Usage(frequency, [vocabulary.word(number) for number in _commonest(counts)])


def collection_usage(words: Sequence[str], counts: np.ndarray, language: str) -> Usage:
    total = max(1, int(counts.sum(dtype=np.int64)))
    frequencies = {words[number]: int(counts[number]) / total for number in _commonest(counts)}
    if language == "en":
        frequencies |= dict.fromkeys(sorted(STOP_WORDS), STOP_WORD_FREQUENCY)
        return Usage(lambda word: frequencies.get(word, 0.0), list(frequencies))
    return Usage(lambda word: frequencies.get(fold(word), 0.0), list(frequencies))


class Detector:
    """The first language is the collection's.

    A language without word counts gets an average spelling model, so it wins on unknown words.
    """

    def __init__(self, usages: Mapping[str, Sequence[Usage]]) -> None:
        self._languages = list(usages)
        self._frequencies = [[usage.frequency for usage in each] for each in usages.values()]
        self._novel = np.log([[NOVEL if each else 1.0] for each in usages.values()])
        tables = {language: _spelling(each) for language, each in usages.items() if each}
        average = np.mean(list(tables.values()), axis=0)
        self._spelling = np.log(np.array([tables.get(language, average) for language in usages]))

    def detect(self, query: str) -> str:
        tokens = tokenize(" ".join(split_operators(query)[::2]))
        words = list(filter(_WORD.fullmatch, tokens))[:WORDS_READ]
        if not words or len(self._languages) == 1:
            return self._languages[0]
        starts = np.cumsum([0] + [len(word) + 1 for word in words[:-1]])
        spelt = np.add.reduceat(self._spelling[:, _trigrams(words)], starts, axis=1)
        seen = [
            [sum(frequency(word) for frequency in each) / max(1, len(each)) for word in words]
            for each in self._frequencies
        ]
        likelihood = (1 - NOVEL) * np.array(seen) + np.exp(spelt + self._novel)
        likelihood[1:] += BORROWED * (likelihood[0] - likelihood[1:])
        return self._languages[int(np.log(likelihood).sum(axis=1).argmax())]


def _commonest(counts: np.ndarray) -> list[int]:
    order = np.argsort(-counts.astype(np.int64), kind="stable")[:SAMPLE]
    return order[counts[order] > 0].tolist()


def _trigrams(words: Sequence[str]) -> np.ndarray:
    """A number for each letter and each word's end, with the two symbols before it."""
    text = "".join(f"  {word}" for word in words) + " "
    points = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.int64)
    is_plain = (points >= ord("a")) & (points <= ord("z"))
    symbols = np.where(is_plain, points - ord("a") + 1, 27 + points % (_SYMBOLS - 27))
    symbols[points == ord(" ")] = 0
    numbers = (symbols[:-2] * _SYMBOLS + symbols[1:-1]) * _SYMBOLS + symbols[2:]
    return numbers[numbers % _SYMBOLS**2 > 0]


def _spelling(usages: Sequence[Usage]) -> np.ndarray:
    """p(symbol | the two before), each order smoothed towards the one below."""
    words = list(filter(_WORD.fullmatch, {w for usage in usages for w in usage.common_words}))
    words += map(fold, words[:])  # people often type without accents
    counts = np.bincount(_trigrams(words), minlength=_SYMBOLS**3).reshape(3 * [_SYMBOLS])
    table = np.full(_SYMBOLS, 1 / _SYMBOLS)
    for order in (counts.sum(axis=(0, 1)), counts.sum(axis=0), counts):
        table = (order + _SMOOTHING * table) / (order.sum(axis=-1, keepdims=True) + _SMOOTHING)
    return table.ravel()
