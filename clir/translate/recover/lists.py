"""A weighted list of target texts for each word. Stored as UTF-8, so a list is one slice."""

from collections.abc import Iterable, Mapping

import numpy as np

from clir.arrays import offsets_of, ranges
from clir.translate.vocabulary import UNKNOWN, Vocabulary

_SEPARATOR = "\t"
_FIELDS = ("text", "weights", "offsets")


class TextLists:
    def __init__(self, arrays: Mapping[str, np.ndarray], name: str) -> None:
        # A memory view gives plain numbers, several times faster than an array does.
        self._text, self._weights, self._offsets = (arrays[f"{name}_{f}"].data for f in _FIELDS)

    def __getitem__(self, word: int) -> Iterable[tuple[str, float]]:
        """Heaviest first. Words added to the vocabulary since training have empty lists."""
        bounds = self._offsets[2 * word : 2 * word + 4]
        if len(bounds) < 4:
            return []
        first_byte, first, end_byte, end = bounds
        texts = str(self._text[first_byte:end_byte], "utf-8").split(_SEPARATOR)
        return zip(texts, self._weights[first:end], strict=False)


def list_arrays(
    name: str, owners: np.ndarray, phrases: np.ndarray, weights: np.ndarray, vocabulary: Vocabulary
) -> dict[str, np.ndarray]:
    """From rows sorted by owner. A row of `phrases` holds word ids, padded with UNKNOWN."""
    used = phrases != UNKNOWN
    words = phrases[used]
    lengths = np.diff(vocabulary.offsets)[words] + 1
    text = np.append(vocabulary.text, np.uint8(0))[ranges(vocabulary.offsets[words], lengths)]
    word_offsets = offsets_of(lengths)
    row_offsets = word_offsets[offsets_of(used.sum(axis=1))]
    text[word_offsets[1:] - 1] = ord(" ")
    text[row_offsets[1:] - 1] = ord(_SEPARATOR)
    rows = offsets_of(np.bincount(owners))
    offsets = np.column_stack([row_offsets[rows], rows]).ravel().astype(np.uint32)
    return {
        f"{name}_{f}": array for f, array in zip(_FIELDS, (text, weights, offsets), strict=True)
    }
