"""The one line reader under every text format."""

import gzip
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from clir.files import StrPath


@contextmanager
def open_binary(path: StrPath) -> Iterator[IO[bytes]]:
    with open(
        sys.stdin.fileno() if str(path) == "-" else Path(path), "rb", closefd=str(path) != "-"
    ) as file:
        yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file  # type: ignore


def read_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Each line with its number, from 1. Blank lines are kept."""
    with open_binary(path) as file:
        for number, line in enumerate(file, 1):
            yield number, line.decode(encoding).rstrip("\r\n").removeprefix("\ufeff")
