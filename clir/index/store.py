"""Titles and texts, in Zstandard blocks of whole documents."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import zstandard

from clir.arrays import offsets_of
from clir.artefact import Artefact

# UTF-8 never holds the byte FF. The spaces make it a chunk of its own.
_FIELD_END = b" \xff "
WINDOW = 64  # chunks are found so many bytes at a time, which may reach past the last one
_PADDING = b" " * WINDOW
BLOCK_BYTES = 2**16
# Longer matches than the level's own take a tenth less time, and 3% more room.
_PARAMETERS = zstandard.ZstdCompressionParameters.from_level(
    1, source_size=BLOCK_BYTES, min_match=7
)


class Block(NamedTuple):
    documents: int
    compressed: bytes


class Joined(NamedTuple):
    """Titles and texts in turn, as UTF-8. Document d is `text[offsets[d]:offsets[d + 1]]`."""

    text: bytes
    offsets: np.ndarray


def join_fields(fields: Iterable[str]) -> Joined:
    encoded = list(map(str.encode, fields))
    sizes = np.fromiter(map(len, encoded), np.int64) + len(_FIELD_END)
    return Joined(_FIELD_END.join([*encoded, _PADDING]), offsets_of(sizes)[::2])


def join_lines(text: str) -> bytes:
    """What `join_fields` makes of a field on each line."""
    return text.encode().replace(b"\n", _FIELD_END) + _PADDING


def compress(joined: Joined) -> list[Block]:
    text, offsets = joined
    if len(offsets) == 1:
        return []
    marks = offsets.searchsorted(np.arange(0, offsets[-1], BLOCK_BYTES)).tolist()
    spans = list(pairwise(dict.fromkeys([*marks, len(offsets) - 1])))
    texts = [memoryview(text)[offsets[first] : offsets[end]] for first, end in spans]
    # One call for all, since each return to Python waits for the GIL.
    compressor = zstandard.ZstdCompressor(compression_params=_PARAMETERS)
    blocks = compressor.multi_compress_to_buffer(texts)  # type: ignore[arg-type]
    return [Block(end - first, blocks[n].tobytes()) for n, (first, end) in enumerate(spans)]


def decompress(block: Block) -> list[str]:
    return [field.decode() for field in _fields(block, 0, 2 * block.documents)]


def _fields(block: Block, first: int, end: int) -> list[bytes]:
    # Splitting at one byte is several times faster than at all three.
    pieces = zstandard.decompress(block.compressed).split(_FIELD_END.strip(), end)
    return [pieces[place][place > 0 : -1] for place in range(first, end)]


class Store:
    def __init__(self, artefact: Artefact) -> None:
        self._bytes = artefact["stored"]
        self._offsets = artefact["block_offsets"]
        self.block_rows = artefact["block_rows"]  # each block's first row, and one for the end

    def block(self, number: int) -> Block:
        start, end = self._offsets[number : number + 2]
        documents = self.block_rows[number + 1] - self.block_rows[number]
        return Block(int(documents), self._bytes[start:end].tobytes())

    def title_and_text(self, row: int) -> tuple[str, str]:
        number = int(np.searchsorted(self.block_rows, row, "right")) - 1
        place = 2 * int(row - self.block_rows[number])
        title, text = _fields(self.block(number), place, place + 2)
        return title.decode(), text.decode()
