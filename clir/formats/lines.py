"""The one line reader under every text format. Lines end at LF; the encoding is never guessed."""

import codecs
import io
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, partial
from itertools import chain

from clir import limits
from clir.errors import InputError
from clir.formats.sources import Source, archive_kind, file_source
from clir.formats.streams import CHUNK
from clir.runtime.files import StrPath

BOM = "\ufeff"
Lines = Iterator[tuple[int, str]]


class Text:
    """An open file. Look at its `start` or `head`, then read it once, in one of the ways below."""

    def __init__(self, source: Source, stream: io.BufferedReader, encoding: str) -> None:
        try:
            "a".encode(encoding)
        except (LookupError, ValueError):
            raise InputError(f"--encoding: no text encoding is called {encoding!r}") from None
        self.source, self.name, self.encoding = source, source.name, encoding
        self._stream = stream
        self._line = 1  # the first line that has not been handed out

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")

    @cached_property
    def start(self) -> bytes:
        return self._stream.read(2**16)

    @cached_property
    def head(self) -> str:
        """The start, roughly decoded: enough to recognise a format, even in the wrong encoding."""
        rough = self.start.decode("utf-8", "ignore").replace("\0", "")
        return rough.lstrip(f"{BOM} \t\r\n")

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(problem, self.name, line)

    def raw_chunks(self) -> Iterator[bytes]:
        """The bytes as stored. From a pipe, each comes as soon as it is there."""
        seen = [self.start] if "start" in vars(self) else []
        return chain(seen, iter(partial(self._stream.read1, CHUNK), b""))

    def utf8_chunks(self) -> Iterator[bytes]:
        if self.is_utf8:
            yield from self.raw_chunks()
            return
        line = 1
        try:
            for text in codecs.iterdecode(self.raw_chunks(), self.encoding):
                line += text.count("\n")
                yield text.encode()
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(self.encoding, "ignore")
            raise self._undecodable(line + before.count("\n")) from None
        except UnicodeError:
            raise self._undecodable(line) from None

    def byte_batches(self) -> Iterator[tuple[int, list[bytes]]]:
        """Runs of lines as unchecked UTF-8, each with the number of its first line."""
        for block in self._blocks():
            lines = io.BytesIO(block).readlines()
            yield self._line, lines
            self._line += len(lines)

    def batches(self) -> Iterator[tuple[int, list[str]]]:
        """Runs of lines without their ends, each with the number of its first line."""
        for block in self._blocks():
            lines = self.decode(block, self._line).removesuffix("\n").split("\n")
            yield self._line, lines
            self._line += len(lines)

    def lines(self) -> Lines:
        return chain.from_iterable(enumerate(lines, first) for first, lines in self.batches())

    def read(self) -> str:
        return "\n".join("\n".join(lines) for _, lines in self.batches())

    def decode(self, block: bytes, line: int) -> str:
        """Whole lines of UTF-8 as text, without byte order marks and with LF for CRLF."""
        try:
            text = block.decode()
        except UnicodeDecodeError as error:
            raise self._undecodable(line + block.count(b"\n", 0, error.start)) from None
        if BOM in text:  # also further down, where files were joined
            text = text.removeprefix(BOM).replace(f"\n{BOM}", "\n")
        return text.replace("\r\n", "\n").removesuffix("\r") if "\r" in text else text

    def _blocks(self) -> Iterator[bytes]:
        pieces: list[bytes] = []
        size = 0
        for count, chunk in enumerate(self.utf8_chunks()):
            if not count:
                self._refuse_binary(chunk)
            end = chunk.rfind(b"\n") + 1
            if size + (chunk.find(b"\n") if end else len(chunk)) > limits.LINE_BYTES:
                limit = limits.LINE_BYTES // 2**20
                raise self.error(f"the line is longer than the limit of {limit} MiB", self._line)
            if end:
                yield b"".join([*pieces, memoryview(chunk)[:end]])
                pieces, size = [], 0
            pieces.append(chunk[end:])
            size += len(chunk) - end
        if rest := b"".join(pieces):
            # With no LF in the whole file, CR is the line end, as Excel for the Mac saves it.
            yield rest.replace(b"\r", b"\n") if self._line == 1 else rest

    def _refuse_binary(self, start: bytes) -> None:
        if self.source.suffix in (".xlsx", ".ods") or start.startswith(b"\xd0\xcf\x11\xe0"):
            raise self.error("is an office file; save it as CSV or text, in UTF-8")
        if kind := archive_kind(start):
            raise self.error(f"is a {kind} archive where a text file should be; unpack it first")
        if start[:1024].count(0) > max(1, len(start[:1024]) // 4):  # UTF-16 can pass for UTF-8
            raise self._undecodable(1)

    def _undecodable(self, line: int) -> InputError:
        name = "UTF-8" if self.is_utf8 else self.encoding
        advice = "name its encoding with --encoding (such as cp1250, cp1252 or utf-16)"
        return self.error(f"is not {name} text; {advice}", line)


@contextmanager
def open_text(source: Source, encoding: str = "utf-8") -> Iterator[Text]:
    with source.open() as stream:
        yield Text(source, stream, encoding)


def open_binary(path: StrPath) -> AbstractContextManager[io.BufferedReader]:
    """A file's content, unpacked if it is compressed. `-` is standard input."""
    return file_source(path).open()


def read_lines(path: StrPath, encoding: str = "utf-8") -> Lines:
    """Each line with its number, from 1. Blank lines are kept."""
    with open_text(file_source(path), encoding) as text:
        yield from text.lines()


def shown(value: object) -> str:
    """A piece of the user's input as a message quotes it: short, and on one line."""
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:57]}...")
