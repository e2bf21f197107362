"""A bounded cache for functions of a word."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_MOST_WORDS = 2**17
_LONGEST_WORD = 64


class WordMemo(dict[str, T]):
    """`memo[word]` is `function(word)`. Unlike `lru_cache`, it never keeps very long words."""

    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, word: str) -> T:
        value = self._function(word)
        if len(word) <= _LONGEST_WORD:
            if len(self) >= _MOST_WORDS:
                self.clear()
            self[word] = value
        return value
