"""Words and their integer ids: a dictionary while training, flat arrays once stored."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import Any
from zlib import crc32

import numpy as np

from clir.text.memo import WordMemo

# No word has this id, not even one that is spelt `<unk>`.
UNKNOWN = 0


class WordIds(dict[str, int]):
    """`ids[word]` gives a new word the next id. Ids never change, so models can share them."""

    def __init__(self, vocabulary: "Vocabulary | None" = None) -> None:
        if vocabulary is not None:
            self.encode(vocabulary.words()[1:])

    def __missing__(self, word: str) -> int:
        self[word] = number = len(self) + 1
        return number

    @property
    def size(self) -> int:
        """One more than the highest id."""
        return len(self) + 1

    def encode(self, words: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self.__getitem__, words), np.int32)

    def words(self) -> list[str]:
        """Every word, at the position of its id."""
        return ["<unk>", *self]

    def freeze(self) -> "Vocabulary":
        spellings = [word.encode() for word in self.words()]
        offsets = np.cumsum([0, *map(len, spellings)], dtype=np.int64)
        buckets = np.fromiter(map(crc32, spellings), np.int64)[1:] % self.size
        sizes = np.bincount(buckets, minlength=self.size)
        return Vocabulary(
            {
                "text": np.frombuffer(b"".join(spellings), np.uint8),
                "offsets": offsets,
                "bucket_offsets": np.append(0, np.cumsum(sizes)).astype(np.int32),
                "bucket_ids": (np.argsort(buckets, kind="stable") + 1).astype(np.int32),
            }
        )


class Vocabulary:
    """Word `i` is the UTF-8 bytes `text[offsets[i]:offsets[i + 1]]`.

    Its id is listed in bucket `crc32(bytes) % len(self)`, so opening reads nothing.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays = arrays
        self.text, self.offsets = arrays["text"], arrays["offsets"]
        # A memory view gives plain integers, several times faster than an array does.
        self._text, self._offsets = self.text.data, self.offsets.data
        buckets = arrays["bucket_offsets"].data, arrays["bucket_ids"].data
        # The steps of a translation ask about the same few words.
        self._ids = WordMemo(partial(_find, self._text, self._offsets, *buckets))
        self._size = len(self.offsets) - 1

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.arrays,)

    @classmethod
    def of(cls, words: Iterable[str]) -> "Vocabulary":
        ids = WordIds()
        ids.encode(words)
        return ids.freeze()

    def __len__(self) -> int:
        """One more than the highest id."""
        return self._size

    def __iter__(self) -> Iterator[str]:
        return iter(self.words())

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.id(word) != UNKNOWN

    def id(self, word: str) -> int:
        """The word's id, or `UNKNOWN`."""
        return self._ids[word]

    def ids(self, words: Iterable[str]) -> np.ndarray:
        return np.array([self.id(word) for word in words], np.int32)

    def word(self, number: int) -> str:
        return str(self._text[self._offsets[number] : self._offsets[number + 1]], "utf-8")

    def words(self) -> list[str]:
        """Every word, at the position of its id. Too slow for the path of a query."""
        text, offsets = self.text.tobytes(), self.offsets.tolist()
        return [text[start:end].decode() for start, end in pairwise(offsets)]


def _find(
    text: memoryview, offsets: memoryview, buckets: memoryview, ids: memoryview, word: str
) -> int:
    spelling = word.encode(errors="surrogatepass")
    bucket = crc32(spelling) % (len(offsets) - 1)
    for slot in range(buckets[bucket], buckets[bucket + 1]):
        number = ids[slot]
        if text[offsets[number] : offsets[number + 1]] == spelling:
            return number
    return UNKNOWN
