"""A stored mapping from phrases to lists of phrases, used straight from its arrays."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from clir.arrays import offsets_of
from clir.translate.adapt.stored import Arrays, group, nest
from clir.translate.arrays import pack, unpack
from clir.translate.vocabulary import UNKNOWN, Vocabulary, WordIds


def phrase_list_arrays(pairs: Iterable[tuple[str, str]]) -> dict[str, np.ndarray]:
    """From pairs of a key and one of its values; both are tokens joined by spaces."""
    keys, values = WordIds(), WordIds()
    rows = np.array([(keys[key], values[value]) for key, value in pairs], np.int32).reshape(-1, 2)
    owners, members = unpack(np.unique(pack(*rows.T)))
    return {
        "offsets": offsets_of(np.bincount(owners, minlength=keys.size)),
        "members": members,
        "longest": np.array([max((key.count(" ") + 1 for key in keys), default=0)]),
        **nest("keys", keys.freeze().arrays),
        **nest("values", values.freeze().arrays),
    }


class PhraseLists:
    def __init__(self, arrays: Arrays) -> None:
        self.keys = Vocabulary(group("keys", arrays))
        self.values = Vocabulary(group("values", arrays))
        self._offsets, self._members = arrays["offsets"], arrays["members"]
        self._longest = int(arrays["longest"][0])

    def __getitem__(self, tokens: Sequence[str]) -> list[str]:
        key = self.keys.id(" ".join(tokens))
        return [] if key == UNKNOWN else self.at(key)

    def at(self, key: int) -> list[str]:
        members = self._members[self._offsets[key] : self._offsets[key + 1]]
        return [self.values.word(member) for member in members.tolist()]

    def spans(self, tokens: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The start and end of each span that is a key: longest first, then leftmost."""
        for length in range(min(self._longest, len(tokens)), 0, -1):
            for start in range(len(tokens) - length + 1):
                if " ".join(tokens[start : start + length]) in self.keys:
                    yield start, start + length
