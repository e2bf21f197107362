"""Numbering chunks, against `str.split` and a dictionary."""

import random
from collections import Counter

from clir.index.store import join_fields
from clir.index.write.chunks import FIELD_END, RESERVED, ChunkTable


def assert_numbered_like_split(text):
    table = ChunkTable()
    numbers, fresh, _ = table.number(join_fields([text]).text)
    counts = Counter(text.split())
    expected = {chunk: number for number, chunk in enumerate(counts, RESERVED)}
    assert numbers.tolist() == [*map(expected.get, text.split()), FIELD_END]
    assert fresh.tobytes().decode().split("\n") == [*counts, ""]
    assert table.counts()[RESERVED:].tolist() == list(counts.values())


def test_every_character_is_white_space_just_when_python_says_so():
    codes = (code for code in range(0x12000) if not 0xD800 <= code < 0xE000)
    assert_numbered_like_split("".join(f"x{chr(code)}y " for code in codes))


def test_chunks_that_differ_in_one_byte_or_in_length_get_different_numbers():
    chunks = [
        filler * before + middle + filler * after
        for filler in "a\0"
        for middle in ("", "b", "!", "é")
        for before in range(40)
        for after in range(40)
    ]
    assert_numbered_like_split(" ".join(random.Random(0).sample(chunks * 2, 2 * len(chunks))))
