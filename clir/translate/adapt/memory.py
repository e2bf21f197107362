"""A translation memory that guides the decoder, after Koehn and Senellart (2010).

An exact match is forced. For a fuzzy match, each span that it shares with the input becomes an
option with the stored translation of that span, and the decoder translates the rest.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np

from clir.arrays import offsets_of
from clir.translate.adapt.glossary import Glossary, glossary_arrays, plain_words
from clir.translate.adapt.stored import Arrays, group, nest
from clir.translate.arrays import pack, unpack
from clir.translate.decode.span_option import SpanOption
from clir.translate.system import System
from clir.translate.vocabulary import Vocabulary, WordIds

SIMILARITY = 0.7  # the least share of words in common, in order, for a fuzzy match
CANDIDATES = 10
LEAST_LINK = 0.01
PULL_TO_DIAGONAL = 2.0


def memory_arrays(
    pairs: Iterable[tuple[str, str]], similarity: float = SIMILARITY
) -> dict[str, np.ndarray]:
    """The segments as a glossary, and for each word the segments that hold it."""
    arrays, ids = glossary_arrays(pairs), WordIds()
    segments = Vocabulary(group("keys", arrays)).words()[1:]
    words = ids.encode(word for segment in segments for word in segment.split(" "))
    lengths = np.array([0, *(segment.count(" ") + 1 for segment in segments)])
    words, holders = unpack(np.unique(pack(words, np.repeat(np.arange(len(lengths)), lengths))))
    return arrays | {
        "similarity": np.array([similarity]),
        "lengths": lengths,
        "holders": holders,
        "first_holder": offsets_of(np.bincount(words, minlength=ids.size)),
        **nest("words", ids.freeze().arrays),
    }


class Memory(Glossary):
    """An option provider. The system's lexicon aligns the words of a fuzzy match."""

    def __init__(self, arrays: Arrays, system: System | None) -> None:
        super().__init__(arrays, system.source if system else ())
        self._arrays, self._system = arrays, system
        self._words = Vocabulary(group("words", arrays))

    def __call__(self, tokens: Sequence[str]) -> Iterator[SpanOption]:
        tokens = self.spelt(tokens)
        if exact := self.forced(tokens, 0, len(tokens)):
            yield from exact
        elif self._system and (match := self._best_match(tokens)):
            source, matcher = match
            for target in map(plain_words, self.entries[source]):
                links = _align(self._system, source, target)
                for start, at, length in matcher.get_matching_blocks():
                    if words := _translation(links, at, at + length, target):
                        yield SpanOption(start, start + length, words, math.log(matcher.ratio()))

    def _best_match(self, tokens: Sequence[str]) -> tuple[list[str], SequenceMatcher[str]] | None:
        first, lengths = self._arrays["first_holder"], self._arrays["lengths"]
        holders = [
            self._arrays["holders"][first[w] : first[w + 1]] for w in self._words.ids(tokens)
        ]
        shared = np.bincount(np.concatenate(holders), minlength=len(lengths))
        bounds = 2 * shared / (lengths + len(tokens))  # no similarity is higher
        least = self._arrays["similarity"][0]
        keys = np.flatnonzero(bounds >= least)
        keys = keys[np.argsort(-bounds[keys], kind="stable")[:CANDIDATES]]
        sources = [self.entries.keys.word(key).split(" ") for key in keys.tolist()]
        matches = [(s, SequenceMatcher(None, tokens, s, autojunk=False)) for s in sources]
        best = max(matches, key=lambda match: match[1].ratio(), default=None)
        return best if best and best[1].ratio() >= least else None


def _align(system: System, source: Sequence[str], target: Sequence[str]) -> np.ndarray:
    """For each target word, the place of its likeliest source word, or -1."""
    targets = system.target.ids(target)
    strength = np.equal.outer(np.array(source), np.array(target)).astype(float)
    for place, word in enumerate(system.source.ids(source)):
        words, probabilities = system.lexicon.forward.translations(word)
        strength[place] += probabilities @ np.equal.outer(words, targets)
    apart = np.subtract.outer(np.linspace(0, 1, len(source)), np.linspace(0, 1, len(target)))
    best = (strength * np.exp(-PULL_TO_DIAGONAL * np.abs(apart))).argmax(axis=0)
    return np.where(strength.max(axis=0) >= LEAST_LINK, best, -1)


def _translation(
    links: np.ndarray, start: int, end: int, target: tuple[str, ...]
) -> tuple[str, ...]:
    """The target words of a source span; none if that is not consistent with the alignment."""
    inside = (start <= links) & (links < end)
    if not inside.any():
        return ()
    first, last = np.flatnonzero(inside)[[0, -1]]
    mingled = (links[first:last] >= 0) & ~inside[first:last]
    return () if mingled.any() else target[first : last + 1]
