"""Keys: short, roughly phonetic prefixes of words, on which cognates and inflected forms match."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from clir.text.normalize import fold
from clir.text.tokenizer import tokenize

KEY_LETTERS = 5
_SOUNDS = str.maketrans("kzyjw", "cciiv")
_SILENT = re.compile(r"(?<=[ctr])h|(\D)(?=\1)")


def key_of(token: str) -> str:
    """`Thérapie` and `therapy` give `terap`; `1,5` and `1.5` give `15`."""
    word = fold(token)
    if any(map(str.isdigit, word)):
        return word.replace(",", "").replace(".", "")
    if len(word) > 3:
        word = _SILENT.sub("", word.replace("ph", "f").translate(_SOUNDS))
    return word[:KEY_LETTERS]


class Keys(dict[str, int]):
    """`keys[token]` is the number of the token's key."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def __missing__(self, token: str) -> int:
        self[token] = number = self.numbers.setdefault(key_of(token), len(self.numbers))
        return number

    def known(self, tokens: Iterable[str]) -> np.ndarray:
        """The numbers of the tokens' keys, without adding new ones: -1 for an unseen key."""
        return np.fromiter((self.numbers.get(key_of(token), -1) for token in tokens), np.int64)


class Side(NamedTuple):
    """Sentence `i` is `keys[offsets[i]:offsets[i + 1]]`."""

    keys: np.ndarray  # int32
    offsets: np.ndarray  # int64 [sentences + 1]
    characters: np.ndarray  # int64 [sentences + 1]: how many come before each sentence

    @classmethod
    def of(cls, sentences: Sequence[str], keys: Keys) -> "Side":
        sizes = [0]

        def numbers() -> Iterable[int]:
            for tokens in map(tokenize, sentences):
                sizes.append(len(tokens))
                yield from map(keys.__getitem__, tokens)

        flat = np.fromiter(numbers(), np.int32)
        return cls(flat, np.cumsum(sizes), np.cumsum([0, *map(len, sentences)]))

    def part(self, lines: range) -> "Side":
        """These sentences. Their offsets still point into all the keys."""
        cut = slice(lines.start, lines.stop + 1)
        return Side(self.keys, self.offsets[cut], self.characters[cut])

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def tokens(self) -> np.ndarray:
        return self.keys[self.offsets[0] : self.offsets[-1]]

    @property
    def token_lines(self) -> np.ndarray:
        """The sentence of each of `tokens`."""
        return np.repeat(np.arange(self.size), np.diff(self.offsets))
