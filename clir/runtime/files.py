"""Files that appear whole or not at all, and fingerprints of their content."""

import errno
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import xxhash

from clir.errors import InputError
from clir.names import is_name

StrPath = str | os.PathLike[str]
MANIFEST = "manifest.json"
LOCK = ".clir-lock"

_GENERATION = "data-" + "[0-9a-f]" * 16
_OPEN_FILE = re.compile(r"/dev/(stdin|stdout|stderr|fd/\d+)|/proc/self/fd/\d+")


def is_stream(path: StrPath) -> bool:
    """Whether this is a pipe, a device or a standard stream, and so can be read only once."""
    file = Path(path)
    if os.fspath(path) == "-" or _OPEN_FILE.fullmatch(file.as_posix()):
        return True
    return file.exists() and not file.is_file() and not file.is_dir()


@contextmanager
def write_whole(path: StrPath, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a temporary file that takes the place of `path` only if the block succeeds."""
    path = Path(path)
    if path.is_dir():
        raise InputError("is a folder; name a file to write", path)
    options: dict[str, Any] = {} if binary else {"encoding": "utf-8", "newline": "\n"}
    suffix = "b" if binary else ""
    if is_stream(path) and path.exists():
        with path.open(f"a{suffix}", **options) as file:
            yield file
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.partial")
    try:
        with naming_full_disk(path), partial.open(f"x{suffix}", **options) as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
        sync(target.parent)
    except OSError as error:
        if error.filename == str(partial):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            partial.unlink()


def refuse_overwriting(out: StrPath, inputs: Iterable[StrPath | None]) -> None:
    """Stop a command whose output file is one of its inputs, or a part of any artefact."""
    if is_stream(out) or not (target := Path(out).resolve()).is_file():
        return
    if any(path and Path(path).exists() and target.samefile(path) for path in inputs):
        raise InputError("is an input of this command; refusing to overwrite it", out)
    part = target.parent if target.parent.match(_GENERATION) else target
    if (part != target or part.name == MANIFEST) and is_artefact(part.parent):
        raise InputError("is part of an artefact; refusing to overwrite it", out)


@contextmanager
def naming_full_disk(path: StrPath) -> Iterator[None]:
    """The system names no file when a write fails, so say what was being written."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT) and not error.filename:
            error.filename = os.fspath(path)
        raise


def sync(path: Path) -> None:
    """Make a file's content, or the names in a folder, outlast a power cut."""
    if os.name == "nt" and path.is_dir():  # Windows cannot open a folder
        return
    handle = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(handle)
    except OSError as error:
        if error.errno != errno.EINVAL:  # some network file systems cannot sync a folder
            raise
    finally:
        os.close(handle)


def files_under(path: StrPath) -> list[Path]:
    """The file itself, or a folder's files at any depth, in name order.

    Hidden files are left out, and so are artefacts, which may be built inside their input.
    """
    path = Path(path)
    if not path.exists():
        raise InputError("no such file or folder", path)
    if not path.is_dir():
        return [path]
    files, pending, seen = [], [path], set()
    while pending:
        folder = pending.pop()
        if (place := folder.resolve()) in seen:  # links may form a loop
            continue
        seen.add(place)
        for entry in sorted(folder.iterdir()):
            if entry.name.startswith((".", "__MACOSX")):
                continue
            if entry.is_file():
                files.append(entry)
            elif entry.is_dir():
                pending += [] if is_artefact(entry) else [entry]
            elif not entry.exists():
                raise InputError("is a link to nothing", entry)
    return sorted(files)


def checksum(path: Path) -> str:
    digest = xxhash.xxh3_64()
    buffer = memoryview(bytearray(2**18))  # small enough to stay in the processor's cache
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(buffer):
            digest.update(buffer[:size])
    return digest.hexdigest()


def fingerprint(path: StrPath) -> str:
    """A digest of a file, a folder or an artefact that depends on content, not path or date."""
    if is_stream(path):  # reading it here would consume it
        return ""
    path = Path(path)
    if is_name(path):
        return xxhash.xxh3_64_hexdigest(os.fsencode(path.as_posix()))
    if is_artefact(path) and (path / MANIFEST).is_file():
        path = path / MANIFEST
    # Within a folder names matter too: they are the ids of pages and the languages of file pairs.
    parts = [
        checksum(file) + ("" if file == path else file.relative_to(path).as_posix())
        for file in files_under(path)
    ]
    return xxhash.xxh3_64_hexdigest(os.fsencode(" ".join(parts)))


def is_artefact(folder: Path) -> bool:
    generations = folder.glob(_GENERATION)
    return (folder / LOCK).exists() or ((folder / MANIFEST).is_file() and any(generations))
