"""A set of words as a letter trie in one array."""

from collections.abc import Sequence

import numpy as np

from clir.arrays import offsets_of
from clir.translate import table
from clir.translate.arrays import Phrases, read_only

# The columns. Nodes are in breadth-first order from the root, 0, so the children of node n are
# the rows from trie[n, CHILDREN] to trie[n + 1, CHILDREN], sorted by letter.
LETTER, CHILDREN, WORD = range(3)
NONE = -1
# Longer strings are gene sequences, URLs and the like. They are copied, but never analysed.
LONGEST_WORD = 48


def letters(text: str) -> np.ndarray:
    """The code points of a text."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def build_trie(words: Sequence[str], numbers: np.ndarray | None = None) -> np.ndarray:
    """The trie of distinct words. WORD holds a word's number, by default its place in `words`."""
    lengths = np.fromiter(map(len, words), np.int32, len(words))
    spellings = Phrases(letters("".join(words)), offsets_of(lengths)[:-1], lengths)
    nodes, parents, node_letters = table.build_trie(spellings)
    trie = np.full((len(parents) + 1, 3), NONE, np.int32)
    trie[:-1, LETTER] = node_letters
    trie[:, CHILDREN] = 1 + offsets_of(np.bincount(parents[1:], minlength=len(parents)))
    trie[nodes, WORD] = np.arange(len(words)) if numbers is None else numbers
    return read_only(trie)


def is_plain_word(word: str) -> bool:
    """Whether the rewriting rules apply to it: it is all letters, and not too long."""
    return len(word) <= LONGEST_WORD and word.isalpha()
