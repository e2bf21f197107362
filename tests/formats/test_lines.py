import bz2
import gzip
import lzma
import os
import threading

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from clir.errors import InputError
from clir.formats.lines import read_lines

PACKERS = [gzip.compress, bz2.compress, lzma.compress, zstandard.compress]
LINE = st.text(st.characters(codec="utf-8", exclude_characters="\n\0\ufeff")).map(lambda s: s + ".")


@given(
    st.lists(LINE, min_size=1),
    st.sampled_from([bytes, *PACKERS]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_lines_come_back(write, lines, pack, end, encoding):
    path = write("any", pack("".join(line + end for line in lines).encode(encoding)))
    assert list(read_lines(path, encoding.removesuffix("-sig"))) == list(enumerate(lines, 1))


def test_only_lf_ends_a_line(write):
    line = "a\rb\u2028c\x85d\x0ce"
    assert list(read_lines(write("a", f"{line}\n\nz"))) == [(1, line), (2, ""), (3, "z")]


def test_lines_across_chunks(write):
    lines = ["ž" * (n * 7919 % 300_000) for n in range(40)]
    assert [line for _, line in read_lines(write("a", "\r\n".join(lines)))] == lines


@pytest.mark.parametrize("pack", PACKERS)
def test_joined_streams_are_read_and_cut_ones_refused(write, pack):
    assert list(read_lines(write("a", pack(b"a\n") + pack(b"b\n")))) == [(1, "a"), (2, "b")]
    with pytest.raises(InputError, match="cut: is damaged or cut short"):
        list(read_lines(write("cut", pack(b"some words\n" * 999)[:-6])))


@pytest.mark.parametrize(
    ("encoding", "line"), [("cp1250", 100_001), ("utf-16", 1), ("utf-16-le", 1)]
)
def test_another_encoding_is_named_not_guessed(write, encoding, line):
    path = write("cs.txt", ("plain\n" * 100_000 + "žluť\n").encode(encoding))
    with pytest.raises(InputError, match=rf"cs.txt:{line}: is not UTF-8.*--encoding"):
        list(read_lines(path))
    assert list(read_lines(path, encoding))[-1] == (100_001, "žluť")


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_unknown_encoding(write, encoding):
    with pytest.raises(InputError, match="no text encoding"):
        list(read_lines(write("a", "a"), encoding))


def test_a_pipe_gives_each_line_as_it_comes(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    answered, in_time = threading.Event(), []

    def talk():
        with (tmp_path / "pipe").open("wb", buffering=0) as pipe:
            pipe.write(b"first\n")
            in_time.append(answered.wait(20))

    threading.Thread(target=talk).start()
    lines = read_lines(tmp_path / "pipe")
    assert next(lines) == (1, "first")
    answered.set()
    assert list(lines) == []
    assert in_time == [True]
