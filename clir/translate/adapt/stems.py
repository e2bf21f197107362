"""Systems whose source side is stems."""

from dataclasses import replace

import numpy as np

from clir.text.normalize import stemmer
from clir.translate.system import System
from clir.translate.vocabulary import UNKNOWN, Vocabulary, WordIds

STEMMED = "source_stems"  # the fact that marks such a system


def stem_numbers(words: WordIds, stems: WordIds, language: str) -> np.ndarray:
    """For each word id, the id of the word's stem, which `stems` gains if it is new."""
    return np.append(np.int32(UNKNOWN), stems.encode(map(stemmer(language), words)))


class StemVocabulary(Vocabulary):
    """Finds a word by its stem, so that the decoder still sees, and copies, whole words."""

    def __init__(self, stems: Vocabulary, language: str) -> None:
        super().__init__(stems.arrays)
        self._stem = stemmer(language)

    def id(self, word: str) -> int:
        return super().id(self._stem(word)) or super().id(word)


def with_stems(system: System) -> System:
    """The system, ready for unstemmed input if it was trained on stems."""
    if not system.facts.get(STEMMED):
        return system
    return replace(system, source=StemVocabulary(system.source, system.source_language))
