"""Translations that the decoder must use, with no retraining."""

import math
from collections.abc import Container, Iterable, Iterator, Sequence

import numpy as np

from clir.text.normalize import fold
from clir.text.tokenizer import tokenize, tokenize_surface
from clir.translate.adapt.phrase_lists import PhraseLists, phrase_list_arrays
from clir.translate.adapt.stored import Arrays, group, nest
from clir.translate.decode.span_option import SpanOption

_TYPED_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


def glossary_arrays(pairs: Iterable[tuple[str, str]]) -> dict[str, np.ndarray]:
    """Sources match in any case. Targets keep their spelling, for finished sentences."""
    tokenized = ((" ".join(tokenize(a)), " ".join(tokenize_surface(b))) for a, b in pairs)
    arrays = phrase_list_arrays(pair for pair in tokenized if all(pair))
    words = dict.fromkeys(" ".join(PhraseLists(arrays).keys.words()[1:]).split(" "))
    bare = (
        (spelling, word)
        for word in words
        if not word.isascii()
        for spelling in (fold(word), fold(word.translate(_TYPED_UMLAUTS)))
        if spelling not in words
    )
    return arrays | nest("accented", phrase_list_arrays(bare))


def plain_words(written: str) -> tuple[str, ...]:
    """The decoder's tokens for a stored target."""
    return tuple((token.removesuffix("-") or token).lower() for token in written.split(" "))


class Glossary:
    """An option provider. Of terms that overlap, the longer wins, then the earlier.

    Where a term has several translations, the language models choose among them. A word may lack
    its accents, unless it is then one of the `known` words.
    """

    def __init__(self, arrays: Arrays, known: Container[str] = ()) -> None:
        self.entries = PhraseLists(arrays)
        self._accented, self._known = PhraseLists(group("accented", arrays)), known

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> "Glossary":
        return cls(glossary_arrays(pairs))

    def __call__(self, tokens: Sequence[str]) -> Iterator[SpanOption]:
        tokens, taken = self.spelt(tokens), [False] * len(tokens)
        for start, end in self.entries.spans(tokens):
            if not any(taken[start:end]):
                taken[start:end] = [True] * (end - start)
                yield from self.forced(tokens, start, end)

    def spelt(self, tokens: Sequence[str]) -> list[str]:
        """The tokens as the glossary has them."""
        return [
            accented[0]
            if (accented := self._accented[[word]]) and word not in self._known
            else word
            for word in map(str.lower, tokens)
        ]

    def forced(self, tokens: Sequence[str], start: int, end: int) -> list[SpanOption]:
        targets = dict.fromkeys(map(plain_words, self.entries[tokens[start:end]]))
        return [SpanOption(start, end, words, -math.log(len(targets)), True) for words in targets]

    def written(self, source: Sequence[str], words: Sequence[str]) -> list[str] | None:
        """How the glossary writes these target words, if they are its translation of `source`."""
        entries = self.entries[self.spelt(source)]
        matching = (entry for entry in entries if plain_words(entry) == tuple(words))
        return next((entry.split(" ") for entry in matching), None)
