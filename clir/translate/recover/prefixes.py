"""The last resort for a word: known words that start as it does."""

import numpy as np

from clir.translate.recover.search import child
from clir.translate.recover.trie import CHILDREN, NONE, WORD, letters

_SHORTEST_SHARED = 5
_LONGEST_ADDED = 5
_ENOUGH = 6
_STEPS_BACK = 3


def prefix_matches(word: str, trie: np.ndarray) -> list[tuple[int, int, int]]:
    """For each of the nearest words: its number, the letters shared, and the letters it adds."""
    path = [0]
    for letter in letters(word):
        if (node := child(trie, path[-1], letter)) == NONE:
            break
        path.append(node)
    found: dict[int, tuple[int, int, int]] = {}
    for shared in range(len(path) - 1, _SHORTEST_SHARED - 1, -1)[:_STEPS_BACK]:
        # The descendants of a node at one depth are a range of rows.
        first, stop = path[shared], path[shared] + 1
        for added in range(_LONGEST_ADDED + 1):
            for number in trie[first:stop, WORD].tolist():
                if number != NONE:
                    found.setdefault(number, (number, shared, added))
            if len(found) >= _ENOUGH:
                return list(found.values())
            first, stop = trie.item(first, CHILDREN), trie.item(stop, CHILDREN)
    return list(found.values())
