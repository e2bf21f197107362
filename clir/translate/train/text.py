"""The text that a system is trained on, as word ids."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clir.errors import InputError
from clir.formats.monolingual import read_text
from clir.runtime.files import StrPath
from clir.runtime.progress import track
from clir.translate.corpus import Corpus, Text, encode_pairs, encode_text
from clir.translate.vocabulary import WordIds

CASED_LINES = 2**20  # the most that the recaser learns from, in each part


class Part(NamedTuple):
    """Parallel text that may get a table and a language model of its own."""

    pairs: Iterable[tuple[str, str]]
    name: StrPath
    repeats: int = 1


class TrainingText:
    """`corpus` is all parallel text; `parts[i]` says to which part its pair i belongs."""

    def __init__(
        self, parts: Iterable[Part], monolingual: Sequence[StrPath], encoding: str
    ) -> None:
        self.source_ids, self.target_ids = WordIds(), WordIds()
        self.cased: list[str] = []  # what the recaser learns from
        corpora = list(map(self._parallel, parts))
        self.corpus = _joined(corpora)
        self.parts = np.repeat(np.arange(len(corpora)), [corpus.size for corpus in corpora])
        self.monolingual = [self._monolingual(path, encoding) for path in monolingual]

    def part_rows(self) -> list[np.ndarray]:
        return [np.flatnonzero(self.parts == part) for part in np.unique(self.parts)]

    def keep(self, mask: np.ndarray) -> None:
        self.corpus, self.parts = self.corpus.take(mask), self.parts[mask]

    def _parallel(self, part: Part) -> Corpus:
        cased: list[str] = []
        pairs = _noting_targets(track(part.pairs, f"Pairs of {part.name}"), cased)
        corpus = encode_pairs(pairs, self.source_ids, self.target_ids)
        self.cased += cased
        if not corpus.size:
            raise InputError("holds no usable pairs", part.name)
        return _joined([corpus] * part.repeats)

    def _monolingual(self, path: StrPath, encoding: str) -> Text:
        text = encode_text(track(read_text([path], encoding), f"Lines of {path}"), self.target_ids)
        if not len(text.words):
            raise InputError("holds no text for a language model", path)
        return text


def extended(ids: WordIds) -> WordIds:
    """A copy, for text whose new words must stay out of the system."""
    copy = WordIds()
    copy.update(ids)
    return copy


def _joined(corpora: list[Corpus]) -> Corpus:
    return corpora[0] if len(corpora) == 1 else Corpus.join(corpora)


def _noting_targets(
    pairs: Iterable[tuple[str, str]], lines: list[str]
) -> Iterator[tuple[str, str]]:
    """Pass the pairs through, and leave an even sample of their targets in `lines`."""
    stride = 1
    for number, pair in enumerate(pairs):
        if number % stride == 0:
            if len(lines) == CASED_LINES:
                del lines[1::2]
                stride *= 2
            lines.append(pair[1])
        yield pair
