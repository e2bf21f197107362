"""Compressed streams, unpacked as they are read and within the limit on expansion."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

import zstandard

from clir import limits
from clir.errors import InputError

CHUNK = 2**18


class _ZstdReader:
    """Unlike the library's own reader, this one notices a stream that was cut short."""

    # A few packed bytes can hold 128 KiB, so small reads keep each step's output bounded.
    STEP = 1024

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = io.BufferedReader(stream)  # type: ignore[type-var]
        self._frame = zstandard.ZstdDecompressor().decompressobj()
        self._ready = io.BytesIO()

    def read(self, size: int = -1) -> bytes:
        while not (data := self._ready.read(size)):
            packed = self._frame.unused_data or self._stream.read(self.STEP)
            if self._frame.eof:
                if not packed:
                    break
                self._frame = zstandard.ZstdDecompressor().decompressobj()
            elif not packed:
                raise EOFError("the Zstandard stream has no end")
            self._ready = io.BytesIO(self._frame.decompress(packed))
        return data


_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": lambda stream: gzip.GzipFile(fileobj=stream, mode="rb"),
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.BZ2File,
    rb"\xfd7zXZ\x00": lzma.LZMAFile,
    rb"\x28\xb5\x2f\xfd": _ZstdReader,
}
_DAMAGE = (
    EOFError,
    OSError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    zstandard.ZstdError,
)


@dataclass
class Expansion:
    """How far one file on disk has been unpacked. The members of an archive share theirs."""

    name: str
    packed: int = 0
    unpacked: int = 0

    def add_packed(self, size: int) -> None:
        self.packed += size

    def add_unpacked(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > max(limits.ARCHIVE_EXPANSION * self.packed, limits.ALWAYS_UNPACKED):
            raise InputError(
                f"expands to over {limits.ARCHIVE_EXPANSION} times its size, which is the limit; "
                "if you trust it, unpack it first",
                self.name,
            )


class Metered(io.RawIOBase):
    """A stream that reports the size of each read, and names itself when it is damaged."""

    def __init__(self, stream: Any, name: str, report: Callable[[int], object]) -> None:
        self._read = getattr(stream, "read1", stream.read)
        self._name, self._report = name, report

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with reporting_damage(self._name):
            data = self._read(len(buffer))
        self._report(len(data))
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def reporting_damage(name: str, *also: type[Exception]) -> Iterator[None]:
    faults: tuple[type[Exception], ...] = _DAMAGE + also
    try:
        yield
    except faults as error:
        detail = " ".join(str(error).split())[:100]
        raise InputError(f"is damaged or cut short ({detail})", name) from error


def unpacked(stream: io.BufferedReader, name: str, shared: Expansion | None) -> io.BufferedReader:
    """The content of a gzip, bzip2, xz or Zstandard stream; any other stream as it is."""
    start = stream.peek(10)
    if start.startswith((b"\x1f\x9d", b"7z\xbc\xaf", b"Rar!\x1a")):
        raise InputError("is packed with compress, 7-Zip or RAR; unpack it first", name)
    for magic, unpacker in _UNPACKERS.items():
        if re.match(magic, start):
            expansion = shared or Expansion(name)
            packed = stream if shared else Metered(stream, name, expansion.add_packed)
            return io.BufferedReader(Metered(unpacker(packed), name, expansion.add_unpacked), CHUNK)
    return stream
