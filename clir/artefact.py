"""Artefact folders: a JSON manifest beside one generation of memory-mapped arrays.

    index/nfcorpus/manifest.json      kind, format version, settings, inputs, checksums
    index/nfcorpus/data-<digest>/     the files that the manifest names

A build writes a new generation and then renames a new manifest over the old one. That rename is
the only step that readers can see, so a killed build leaves the old artefact whole.
"""

import json
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
import xxhash
from numpy.lib import format as npy

from clir.errors import ArtefactError
from clir.runtime.files import (
    LOCK,
    MANIFEST,
    StrPath,
    checksum,
    fingerprint,
    naming_full_disk,
    sync,
    write_whole,
)
from clir.runtime.pickling import by_reopening
from clir.runtime.progress import log
from clir.runtime.threads import thread_map

STAGING = "data-partial"
_MAPPED: WeakValueDictionary[tuple[int, int, str], np.ndarray] = WeakValueDictionary()
_GENERATION = re.compile(r"data-([0-9a-f]{16}|partial)|\.manifest\.json\.\w+\.partial")


class Kind(NamedTuple):
    """A kind of artefact, and the format version that this release writes. It reads them all."""

    name: str
    version: int


@dataclass(frozen=True, eq=False)
class Artefact:
    """An opened artefact. Its arrays stay valid after the folder is rebuilt or removed."""

    path: Path
    manifest: Mapping[str, Any]
    arrays: Mapping[str, np.ndarray]
    place: Path  # `path` as it was resolved on opening

    @property
    def settings(self) -> Mapping[str, Any]:
        """What the build was asked for."""
        return self.manifest["settings"]

    @property
    def facts(self) -> Mapping[str, Any]:
        """What the build found: counts, weights, feature names."""
        return self.manifest["facts"]

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays[name]

    def __reduce__(self) -> tuple[Any, ...]:
        kind = Kind(self.manifest["kind"], self.manifest["format"])
        return by_reopening(_open_unchanged, self.place, kind, self.manifest["checksum"])


class Writer:
    """Collects the files of a new generation. Set `facts` before the block ends."""

    def __init__(self, folder: Path, inputs: list[list[str]]) -> None:
        self.folder, self.inputs = folder, inputs
        self.facts: dict[str, Any] = {}
        folder.mkdir(parents=True)

    def array(self, name: str, values: np.ndarray) -> None:
        values = np.ascontiguousarray(values)
        if values.dtype.hasobject:
            raise TypeError(f"{name} holds Python objects, which an artefact cannot store")
        # np.save goes through C's stdio, and can miss a disk that fills on the last bytes.
        with (self.folder / f"{name}.npy").open("wb") as file:
            npy.write_array_header_1_0(file, npy.header_data_from_array_1_0(values))
            file.write(values.reshape(-1).view(np.uint8).data)

    def raw(self, name: str) -> Path:
        """Where to stream bytes; they open as the `uint8` array `name`."""
        return self.folder / f"{name}.bin"

    def keep(self, source: Artefact, names: Iterable[str]) -> None:
        """Take over arrays of another artefact unchanged, sharing their disk space if possible."""
        files = {Path(file).stem: file for file in source.manifest["files"]}
        for name in names:
            new = self.folder / files[name]
            try:
                new.hardlink_to(source.path / source.manifest["data"] / files[name])
            except OSError:  # another disk, or the source was rebuilt; its mapping is still good
                if new.suffix == ".npy":
                    self.array(name, source[name])
                else:
                    new.write_bytes(source[name].data)


def fingerprints(inputs: Iterable[StrPath]) -> list[list[str]]:
    """The name and content digest of each input, as manifests record them."""
    return [[Path(path).name, fingerprint(path)] for path in inputs]


@contextmanager
def build_artefact(
    path: StrPath, kind: Kind, settings: Mapping[str, Any], inputs: Iterable[StrPath] = ()
) -> Iterator[Writer]:
    """Write an artefact, replacing one of the same kind when the block succeeds.

    Builds of one folder take turns, so the block may open the old artefact and extend it.
    """
    path = Path(path)
    _check_replaceable(path, kind)
    manifest = {"kind": kind.name, "format": kind.version, "settings": settings}
    digests = fingerprints(inputs)
    is_new = not path.exists()
    with naming_full_disk(path), _locked(path):
        _check_replaceable(path, kind)
        _sweep(path)
        try:
            writer = Writer(path / STAGING, digests)
            yield writer
            _publish(path, writer, manifest)
        finally:
            _sweep(path)
            if [entry.name for entry in path.iterdir()] == [LOCK]:
                with suppress(OSError):
                    (path / LOCK).unlink()
                    if is_new:
                        path.rmdir()


def open_artefact(path: StrPath, kind: Kind) -> Artefact:
    """Check every file against its checksum and map it into memory."""
    path = Path(path)
    while True:
        edition = _identity(path / MANIFEST)
        manifest = read_manifest(path, kind)
        try:
            folder = path / manifest["data"]
            files = [folder / name for name in manifest["files"]]
            # Only the checksums use threads: Python 3.11 cannot parse two array headers at once.
            digests = dict(zip(files, thread_map(checksum, files, ahead=len(files)), strict=True))
            for file, digest in digests.items():
                if digest != manifest["files"][file.name]:
                    raise ArtefactError("damaged or truncated; rebuild the artefact", file)
            arrays = {file.stem: _map(file, digest) for file, digest in digests.items()}
            return Artefact(path, manifest, arrays, path.resolve())
        except FileNotFoundError as error:
            # If the manifest was replaced, a rebuild removed the generation under us.
            if _identity(path / MANIFEST) == edition:
                problem = f"this file of the {kind.name} is missing; rebuild it"
                raise ArtefactError(problem, error.filename) from error


def read_manifest(path: StrPath, kind: Kind) -> dict[str, Any]:
    file = Path(path) / MANIFEST
    if not file.is_file():
        if (Path(path) / LOCK).exists():
            raise ArtefactError(f"the build of this {kind.name} has not finished", path)
        raise ArtefactError(f"no {kind.name} here ({MANIFEST} not found)", path)
    manifest = _parse(file)
    if manifest is None:
        raise ArtefactError(f"damaged, or not the manifest of a clir {kind.name}", file)
    if manifest["kind"] != kind.name:
        raise ArtefactError(f"expected kind '{kind.name}', found '{manifest['kind']}'", path)
    if manifest["format"] > kind.version:
        problem = f"format version {manifest['format']} is newer than this release reads"
        raise ArtefactError(f"{problem}; upgrade clir", path)
    if manifest.get("checksum") != _digest(manifest) or not _is_complete(manifest):
        raise ArtefactError(f"damaged or edited; rebuild the {kind.name}", file)
    return manifest


def is_current(
    path: StrPath, kind: Kind, settings: Mapping[str, Any], inputs: Iterable[StrPath] = ()
) -> bool:
    """Whether a whole artefact, built from these settings and this content, is in place."""
    try:
        manifest = read_manifest(path, kind)
        if manifest["settings"] != json.loads(json.dumps(settings)):
            return False
        open_artefact(path, kind)
    except ArtefactError:
        return False
    digests = [fingerprint(p) for p in inputs]  # a pipe has none, so it may have changed
    return all(digests) and digests == [digest for _, digest in manifest["inputs"]]


def _open_unchanged(path: Path, kind: Kind, checksum: str) -> Artefact:
    artefact = open_artefact(path, kind)
    if artefact.manifest["checksum"] != checksum:
        raise ArtefactError(f"this {kind.name} was rebuilt after it was pickled", path)
    return artefact


def _parse(file: Path) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError, FileNotFoundError, IsADirectoryError):
        match json.loads(file.read_bytes()):
            case {"kind": str(), "format": int(), "files": dict()} as manifest:
                return manifest
    return None


def _is_complete(manifest: Mapping[str, Any]) -> bool:
    return (
        {"settings", "inputs", "facts", "data"} <= manifest.keys()
        and bool(_GENERATION.fullmatch(str(manifest["data"])))
        and all(re.fullmatch(r"[^/\\\0]+\.(npy|bin)", file) for file in manifest["files"])
    )


def _identity(file: Path) -> tuple[int, int] | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        status = file.stat()
        return status.st_ino, status.st_mtime_ns
    return None


def _digest(manifest: Mapping[str, Any]) -> str:
    body = {key: value for key, value in manifest.items() if key != "checksum"}
    return xxhash.xxh3_64_hexdigest(json.dumps(body).encode())


def _map(file: Path, digest: str) -> np.ndarray:
    # Each mapping of a page counts as resident memory again, so openings of one file share theirs.
    status = file.stat()
    key = status.st_dev, status.st_ino, digest
    if (array := _MAPPED.get(key)) is None:
        array = _MAPPED[key] = _map_anew(file)
    return array


def _map_anew(file: Path) -> np.ndarray:
    if file.suffix == ".npy":
        try:
            return np.asarray(npy.open_memmap(file, "r"))  # refuses pickles
        except ValueError as error:
            raise ArtefactError("is not a plain array; rebuild the artefact", file) from error
    if file.stat().st_size == 0:  # an empty file cannot be mapped
        return np.frombuffer(b"", np.uint8)
    return np.asarray(np.memmap(file, np.uint8, "r"))


def _check_replaceable(path: Path, kind: Kind) -> None:
    if path.is_file() or path.is_char_device() or path.is_fifo():
        raise ArtefactError("is a file; refusing to overwrite it", path)
    manifest = _parse(path / MANIFEST)
    if manifest is None:
        # Our lock file marks a folder whose build was killed or whose manifest is damaged.
        names = []
        with suppress(FileNotFoundError):  # a failing build may remove its folder just now
            names = [entry.name for entry in path.iterdir()]
        if names and LOCK not in names:
            raise ArtefactError(f"holds files but no {kind.name}; refusing to overwrite it", path)
    elif manifest["kind"] != kind.name:
        raise ArtefactError(f"is of kind '{manifest['kind']}'; refusing to overwrite it", path)
    elif manifest["format"] > kind.version:
        raise ArtefactError("was written by a newer release; upgrade clir", path)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """A first build that fails takes its lock file with it, so each try starts from the folder."""
    from filelock import FileLock, Timeout  # slow to import, and readers take no lock

    for attempt in count():
        with ExitStack() as held, suppress(Timeout, FileNotFoundError):
            with suppress(FileExistsError):  # `exist_ok` fails if a rival removes it just then
                path.resolve().mkdir(parents=True)
            handle = held.enter_context((path / LOCK).open("a"))
            held.enter_context(FileLock(path / LOCK, blocking=False))
            if os.path.samestat(os.fstat(handle.fileno()), (path / LOCK).stat()):
                lock = held.pop_all()
                break
        if attempt == 0:
            log.info("Waiting for another build of %s", path)
        time.sleep(0.05)
    with lock:
        yield


def _publish(path: Path, writer: Writer, manifest: dict[str, Any]) -> None:
    files = sorted(writer.folder.iterdir())
    for file in files:
        sync(file)
    manifest["inputs"] = writer.inputs
    manifest |= {"facts": writer.facts, "files": {file.name: checksum(file) for file in files}}
    # Named by content, so that the same inputs give the same manifest.
    manifest["data"] = f"data-{_digest(manifest)}"
    generation = path / manifest["data"]
    generation.mkdir(exist_ok=True)
    for file in files:
        file.replace(generation / file.name)
    sync(generation)
    sync(path)
    manifest = json.loads(json.dumps(manifest))
    manifest["checksum"] = _digest(manifest)
    with write_whole(path / MANIFEST) as out:
        out.write(json.dumps(manifest, indent=1) + "\n")


def _sweep(path: Path) -> None:
    """Remove what builds wrote and the manifest does not name. Other files are the user's."""
    manifest = _parse(path / MANIFEST) or {}
    if (path / MANIFEST).exists() and manifest.get("checksum") != _digest(manifest):
        shutil.rmtree(path / STAGING, ignore_errors=True)
        return  # an edited manifest may yet be mended, so its data stays until a build succeeds
    for entry in path.iterdir():
        if entry.name != manifest.get("data") and _GENERATION.fullmatch(entry.name):
            if entry.is_dir():
                shutil.rmtree(entry, ignore_errors=True)
            else:
                entry.unlink()
