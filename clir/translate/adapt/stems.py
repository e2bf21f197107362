"""Systems whose source side is stems."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from clir.text.normalize import stemmer
from clir.translate.vocabulary import UNKNOWN, Vocabulary, WordIds


def stem_numbers(words: WordIds, stems: WordIds, language: str) -> np.ndarray:
    """For each word id, the id of the word's stem, which `stems` gains if it is new."""
    return np.append(np.int32(UNKNOWN), stems.encode(map(stemmer(language), words)))


class StemVocabulary(Vocabulary):
    """Finds a word by its stem, so that the decoder still sees, and copies, whole words."""

    def __init__(self, arrays: Mapping[str, np.ndarray], language: str) -> None:
        super().__init__(arrays)
        self._language, self._stem = language, stemmer(language)

    def __reduce__(self) -> tuple[Any, ...]:
        return StemVocabulary, (self.arrays, self._language)

    def id(self, word: str) -> int:
        return super().id(self._stem(word)) or super().id(word)
