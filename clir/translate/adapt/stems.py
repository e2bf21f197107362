"""Systems whose source side is stems."""

from collections.abc import Callable
from dataclasses import replace

from clir.text.normalize import stemmer
from clir.text.tokenizer import tokenize
from clir.translate.system import System
from clir.translate.vocabulary import Vocabulary

STEMMED = "source_stems"  # the fact that marks such a system


def stem_tokenizer(language: str) -> Callable[[str], list[str]]:
    stem = stemmer(language)
    return lambda text: [stem(token) for token in tokenize(text)]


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
