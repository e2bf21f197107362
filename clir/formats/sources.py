"""What a path stands for: a file, standard input, a folder's files or an archive's members.

Every reader starts from `bundles`, so a new kind of source needs adding only there. One that
presents itself as `corpus.jsonl`, `queries.jsonl` and `qrels/test.tsv` is a whole collection.
"""

import io
import os
import re
import shutil
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from clir.errors import InputError
from clir.formats.streams import CHUNK, Expansion, Metered, reporting_damage, unpacked
from clir.names import DATASET, OPUS
from clir.runtime.files import StrPath, files_under, is_artefact

STDIN = "-"
OFFICE_SUFFIXES = {".docx", ".epub", ".ods", ".odt", ".pptx", ".xlsx"}  # zips, but not archives
_COMPRESSION = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
NOTICE = re.compile(r"(readme|licen[cs]e|copying)(\..*)?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Source:
    """One file, wherever it lies."""

    name: str  # as messages show it
    opener: Callable[[], AbstractContextManager[Any]]
    inner: str = ""  # its path within the folder or archive that the user named, if any
    expansion: Expansion | None = None

    @property
    def plain_name(self) -> PurePosixPath:
        """The name as it would be after unpacking."""
        return PurePosixPath(_COMPRESSION.sub("", self.inner or Path(self.name).as_posix()))

    @property
    def suffix(self) -> str:
        return self.plain_name.suffix.lower()

    @property
    def is_notice(self) -> bool:
        """Whether this is a README or a licence that came with the data."""
        return bool(self.inner and NOTICE.fullmatch(self.plain_name.name))

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        with self.opener() as stream:
            yield unpacked(stream, self.name, self.expansion)


def file_source(path: StrPath, inner: str = "") -> Source:
    if os.fspath(path) == STDIN:
        opener = partial(open, sys.stdin.fileno(), "rb", CHUNK, closefd=False)
        return Source("standard input", opener)
    if os.fspath(path).startswith(OPUS):
        raise InputError("an OPUS corpus can be used only as parallel text", path)
    if not Path(path).exists():
        raise InputError("no such file or folder", path)
    if Path(path).is_dir():
        raise InputError("is a folder; name a file", path)
    return Source(os.fspath(path), partial(open, path, "rb", CHUNK), inner)


def bundles(path: StrPath) -> Iterator[list[Source]]:
    """Groups of files that may belong together: the loose files, then each archive's members.

    A group can be opened only until the next one is asked for.
    """
    if (name := Path(path).as_posix()).startswith(DATASET):
        from clir.formats.datasets import dataset_files

        yield [Source(name, opener, inner) for inner, opener in dataset_files(name).items()]
        return
    if os.fspath(path) != STDIN and Path(path).is_dir():
        if is_artefact(Path(path)):
            raise InputError("was built by clir; name the files that it was built from", path)
        sources = [file_source(f, f.relative_to(path).as_posix()) for f in files_under(path)]
    else:
        sources = [file_source(path)]
    readers = [(source, _archive_reader(source)) for source in sources]
    if loose := [source for source, reader in readers if not reader]:
        yield loose
    for source, reader in readers:
        if reader:
            with reader(source) as members:
                visible = (member for member in members if not _is_hidden(member.inner))
                yield sorted(visible, key=lambda member: member.inner)


def all_sources(paths: Iterable[StrPath]) -> Iterator[Source]:
    """Every file that the paths stand for, except notices."""
    for path in listed(paths):
        for bundle in bundles(path):
            yield from (source for source in bundle if not source.is_notice)


def listed(paths: StrPath | Iterable[StrPath]) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def archive_kind(start: bytes) -> str | None:
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    return "tar" if start[257:263] in (b"ustar\x00", b"ustar ") and b"\0" in start[:257] else None


def _archive_reader(
    source: Source,
) -> Callable[[Source], AbstractContextManager[list[Source]]] | None:
    # A pipe can be read only once, so it is never taken for an archive.
    if source.suffix in OFFICE_SUFFIXES or not Path(source.name).is_file():
        return None
    with source.open() as stream:
        kind = archive_kind(stream.read(512))
    return {"zip": _zip_members, "tar": _tar_members, None: None}[kind]


@contextmanager
def _zip_members(source: Source) -> Iterator[list[Source]]:
    with reporting_damage(source.name, NotImplementedError, ValueError):
        archive = zipfile.ZipFile(source.name)
    with archive:
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
        # Only with these two methods does zipfile never unpack more than the declared size.
        methods = {entry.compress_type for entry in entries}
        if methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise InputError("uses a zip method other than deflate; unpack it first", source.name)
        if any(entry.flag_bits & 1 for entry in entries):
            raise InputError("is protected by a password; unpack it first", source.name)
        files = [(e.filename, e.file_size, partial(archive.open, e)) for e in entries]
        yield _members(source, files)


@contextmanager
def _tar_members(source: Source) -> Iterator[list[Source]]:
    # File pairs are read side by side, which a compressed stream does not allow.
    with source.open() as stream, tempfile.TemporaryFile() as copy:
        seekable: IO[bytes] = stream
        if not stream.seekable():
            shutil.copyfileobj(stream, copy, CHUNK)
            copy.seek(0)
            seekable = copy
        with reporting_damage(source.name, ValueError, RecursionError):
            archive = tarfile.TarFile(fileobj=seekable)
            entries = [entry for entry in archive if entry.isfile()]
            # tarfile takes a missing or damaged header for the end of the archive.
            seekable.seek(archive.offset)
            if seekable.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise EOFError("the tar archive has no end")
        yield _members(source, [(e.name, e.size, partial(archive.extractfile, e)) for e in entries])


def _members(archive: Source, files: list[tuple[str, int, Any]]) -> list[Source]:
    expansion = Expansion(archive.name, Path(archive.name).stat().st_size)
    expansion.add_unpacked(sum(size for _, size, _ in files))
    members = []
    for inner, _, opener in files:
        inner = PurePosixPath(inner).as_posix()
        name = f"{archive.name}/{inner}"
        members.append(Source(name, partial(_open_member, opener, name), inner, expansion))
    return members


def _open_member(opener: Callable[[], IO[bytes]], name: str) -> io.BufferedReader:
    with reporting_damage(name, NotImplementedError, ValueError):
        return io.BufferedReader(Metered(opener(), name, lambda size: None), CHUNK)


def _is_hidden(inner: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(inner).parts)
