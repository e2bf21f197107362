"""Text as word ids: one side of a corpus, and sentence pairs."""

from array import array
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from clir.arrays import offsets_of, ranges
from clir.text.tokenizer import tokenize
from clir.translate.vocabulary import WordIds

Tokenizer = Callable[[str], list[str]]

LONGEST_SENTENCE = 100  # alignment takes time in the product of the two lengths
LENGTH_RATIO = 9  # a pair more uneven than this is seldom a translation


class Text(NamedTuple):
    """Sentence `s` is `words[offsets[s]:offsets[s + 1]]`."""

    words: np.ndarray  # int32
    offsets: np.ndarray  # int64

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def take(self, rows: np.ndarray) -> "Text":
        """The sentences with these numbers, or under this mask."""
        lengths = self.lengths[rows]
        return Text(self.words[ranges(self.offsets[:-1][rows], lengths)], offsets_of(lengths))

    @staticmethod
    def join(texts: "list[Text]") -> "Text":
        lengths = np.concatenate([text.lengths for text in texts])
        return Text(np.concatenate([text.words for text in texts]), offsets_of(lengths))


class Corpus(NamedTuple):
    source: Text
    target: Text

    @property
    def size(self) -> int:
        return self.source.size

    def take(self, rows: np.ndarray) -> "Corpus":
        return Corpus(self.source.take(rows), self.target.take(rows))

    def reversed(self) -> "Corpus":
        return Corpus(self.target, self.source)

    def alignable(self) -> np.ndarray:
        """The mask of pairs with no empty side that are neither too long nor too uneven."""
        shorter = np.minimum(self.source.lengths, self.target.lengths)
        longer = np.maximum(self.source.lengths, self.target.lengths)
        return (shorter > 0) & (longer <= LONGEST_SENTENCE) & (longer <= LENGTH_RATIO * shorter)

    @staticmethod
    def join(corpora: "list[Corpus]") -> "Corpus":
        return Corpus(*(Text.join(list(side)) for side in zip(*corpora, strict=True)))


class _Encoder:
    def __init__(self, ids: WordIds, tokenizer: Tokenizer) -> None:
        self._number, self._tokenizer = ids.__getitem__, tokenizer
        self._words, self._offsets = array("i"), array("q", [0])

    def add(self, line: str) -> None:
        self._words.extend(map(self._number, self._tokenizer(line)))
        self._offsets.append(len(self._words))

    def text(self) -> Text:
        return Text(np.asarray(self._words), np.asarray(self._offsets))


def encode_text(lines: Iterable[str], ids: WordIds, tokenize: Tokenizer = tokenize) -> Text:
    """A sentence for each line. New words are added to `ids`."""
    encoder = _Encoder(ids, tokenize)
    for line in lines:
        encoder.add(line)
    return encoder.text()


def encode_pairs(
    pairs: Iterable[tuple[str, str]],
    source_ids: WordIds,
    target_ids: WordIds,
    tokenize: Tokenizer = tokenize,
) -> Corpus:
    """Every pair, in order. New words are added to the ids of their side."""
    sources, targets = _Encoder(source_ids, tokenize), _Encoder(target_ids, tokenize)
    for source, target in pairs:
        sources.add(source)
        targets.add(target)
    return Corpus(sources.text(), targets.text())
