"""Translations that the decoder must use, with no retraining."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from clir.text.tokenizer import tokenize, tokenize_surface
from clir.translate.adapt.phrase_lists import PhraseLists, phrase_list_arrays
from clir.translate.adapt.stored import Arrays
from clir.translate.decode.span_option import SpanOption


def glossary_arrays(pairs: Iterable[tuple[str, str]]) -> dict[str, np.ndarray]:
    """Sources match in any case. Targets keep their spelling, for finished sentences."""
    tokenized = ((" ".join(tokenize(a)), " ".join(tokenize_surface(b))) for a, b in pairs)
    return phrase_list_arrays(pair for pair in tokenized if all(pair))


def plain_words(written: str) -> tuple[str, ...]:
    """The decoder's tokens for a stored target."""
    return tuple((token.removesuffix("-") or token).lower() for token in written.split(" "))


class Glossary:
    """An option provider. Of terms that overlap, the longer wins, then the earlier.

    Where a term has several translations, the language models choose among them.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.entries = PhraseLists(arrays)

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> "Glossary":
        return cls(glossary_arrays(pairs))

    def __call__(self, tokens: Sequence[str]) -> Iterator[SpanOption]:
        taken = [False] * len(tokens)
        for start, end in self.entries.spans(tokens):
            if not any(taken[start:end]):
                taken[start:end] = [True] * (end - start)
                yield from self.forced(tokens, start, end)

    def forced(self, tokens: Sequence[str], start: int, end: int) -> list[SpanOption]:
        targets = dict.fromkeys(map(plain_words, self.entries[tokens[start:end]]))
        return [SpanOption(start, end, words, -math.log(len(targets)), True) for words in targets]

    def written(self, source: Sequence[str], words: Sequence[str]) -> list[str] | None:
        """How the glossary writes these target words, if they are its translation of `source`."""
        matching = (entry for entry in self.entries[source] if plain_words(entry) == tuple(words))
        return next((entry.split(" ") for entry in matching), None)
