"""Sorted strings on disk, found by bisection, so that opening an index loads none of them."""

from bisect import bisect_left
from collections.abc import Iterable

import numpy as np

from clir.arrays import ranges
from clir.artefact import Artefact, Writer


def write_strings(writer: Writer, name: str, strings: Iterable[str]) -> None:
    """Save sorted strings as UTF-8 lines."""
    lines = np.frombuffer("\n".join([*strings, ""]).encode(), np.uint8)
    writer.array(name, lines)
    writer.array(f"{name}_offsets", np.append(0, np.flatnonzero(lines == ord("\n")) + 1))


class Strings:
    def __init__(self, artefact: Artefact, name: str) -> None:
        self._lines = artefact[name]
        self._offsets = artefact[f"{name}_offsets"]

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def all(self) -> list[str]:
        return _split(self._lines)

    def take(self, places: np.ndarray) -> list[str]:
        starts = self._offsets[:-1][places]
        return _split(self._lines[ranges(starts, self._offsets[1:][places] - starts)])

    def find(self, string: str) -> int:
        """The place of a string, or -1."""
        lines, offsets = self._lines.data, self._offsets.data

        def encoded(place: int) -> bytes:
            return lines[offsets[place] : offsets[place + 1] - 1].tobytes()

        wanted = string.encode(errors="surrogatepass")
        place = bisect_left(range(len(self)), wanted, key=encoded)
        return place if place < len(self) and encoded(place) == wanted else -1


def _split(lines: np.ndarray) -> list[str]:
    return str(lines.data, "utf-8").split("\n")[:-1]
