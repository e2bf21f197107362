"""Files that appear whole or not at all, and fingerprints of their content."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import xxhash

from clir.errors import InputError

StrPath = str | os.PathLike[str]
MANIFEST = "manifest.json"


@contextmanager
def write_whole(path: StrPath, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a temporary file that takes the place of `path` only if the block succeeds."""
    path = Path(path)
    if path.is_dir():
        raise InputError("is a folder; name a file to write", path)
    options: dict[str, Any] = {} if binary else {"encoding": "utf-8", "newline": "\n"}
    mode = "wb" if binary else "w"
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open(mode, **options) as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open(mode, **options) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def files_under(path: StrPath) -> list[Path]:
    """The file itself, or a folder's files at any depth, in name order and without hidden ones."""
    path = Path(path)
    if not path.exists():
        raise InputError("no such file or folder", path)
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.rglob("*")
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )


def checksum(path: Path) -> str:
    digest = xxhash.xxh3_64()
    buffer = memoryview(bytearray(2**18))  # small enough to stay in the processor's cache
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(buffer):
            digest.update(buffer[:size])
    return digest.hexdigest()


def fingerprint(path: StrPath) -> str:
    """A digest of a file, a folder or an artefact that depends on content, not place or date."""
    path = Path(path)
    files = [path / MANIFEST] if (path / MANIFEST).is_file() else files_under(path)
    # A pipe can be read only once, and that reading belongs to the job.
    return xxhash.xxh3_64_hexdigest(" ".join(checksum(f) for f in files if f.is_file()).encode())
