"""Thesaurus synonyms of a phrase's translations, as further options."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from clir.formats.thesaurus import Term
from clir.text.tokenizer import tokenize
from clir.translate.adapt.phrase_lists import PhraseLists, phrase_list_arrays
from clir.translate.adapt.stored import Arrays, group, nest
from clir.translate.decode.span_option import SpanOption
from clir.translate.system import System
from clir.translate.table import options_of, target_of

LONGEST_SOURCE = 4
TRANSLATIONS = 2  # of each source phrase, the best that get synonyms
SYNONYMS = 10


def synonym_arrays(terms: Iterable[Term], language: str) -> dict[str, np.ndarray]:
    """Inverted forms such as `Neoplasms, Skin` are left out: running text has no use for them."""
    rows = [
        (term.concept, text)
        for term in terms
        if term.language == language and ", " not in term.text
        if (text := " ".join(tokenize(term.text)))
    ]
    concepts = phrase_list_arrays((text, concept) for concept, text in rows)
    return nest("concepts", concepts) | nest("terms", phrase_list_arrays(rows))


class Synonyms:
    """An option provider. A translation shares its score with its synonyms."""

    def __init__(self, arrays: Arrays, system: System) -> None:
        self._concepts = PhraseLists(group("concepts", arrays))
        self._terms = PhraseLists(group("terms", arrays))
        self._system = system

    def __call__(self, tokens: Sequence[str]) -> Iterator[SpanOption]:
        ids = self._system.source.ids(tokens)
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + LONGEST_SOURCE, len(tokens)) + 1):
                for words, score in self._translations(ids[start:end]):
                    synonyms = self._synonyms(words)
                    shared = score - math.log(1 + len(synonyms))
                    for synonym in synonyms:
                        yield SpanOption(start, end, tuple(synonym.split(" ")), shared)

    def _translations(self, source: np.ndarray) -> Iterator[tuple[list[str], float]]:
        for table in self._system.tables:
            for option in options_of(table, source)[:TRANSLATIONS]:
                words = [self._system.target.word(w) for w in target_of(table, option).tolist()]
                yield words, min(0.0, float(table.scores[option].mean()))

    def _synonyms(self, words: list[str]) -> list[str]:
        terms = (term for concept in self._concepts[words] for term in self._terms[[concept]])
        own = " ".join(words)
        return [term for term in dict.fromkeys(terms) if term != own][:SYNONYMS]
