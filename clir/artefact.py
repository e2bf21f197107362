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
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash
from filelock import FileLock, Timeout

from clir.errors import ArtefactError
from clir.files import MANIFEST, StrPath, checksum, fingerprint, write_whole
from clir.progress import log

LOCK = ".clir-lock"
STAGING = "data-partial"
_GENERATION = re.compile(r"data-([0-9a-f]{16}|partial)|\.manifest\.json\.\w+\.partial")


class Kind(NamedTuple):
    """A kind of artefact, and the format version that this release writes."""

    name: str
    version: int


@dataclass(frozen=True)
class Artefact:
    """An opened artefact. Its arrays stay valid after the folder is rebuilt or removed."""

    path: Path
    manifest: Mapping[str, Any]
    arrays: Mapping[str, np.ndarray]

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


class Writer:
    """Collects the files of a new generation. Set `facts` before the block ends."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.facts: dict[str, Any] = {}
        # Room for a build's temporary files, on the artefact's own disk.
        self.scratch = folder / "scratch"
        self.scratch.mkdir(parents=True)

    def array(self, name: str, values: np.ndarray) -> None:
        np.save(self.folder / f"{name}.npy", np.ascontiguousarray(values), allow_pickle=False)

    def raw(self, name: str) -> Path:
        """Where to stream bytes; they open as the `uint8` array `name`."""
        return self.folder / f"{name}.bin"

    def keep(self, source: Artefact, names: Iterable[str]) -> None:
        """Take over arrays of another artefact unchanged, sharing their disk space if possible."""
        files = {Path(file).stem: file for file in source.manifest["files"]}
        for name in names:
            old, new = (
                source.path / source.manifest["data"] / files[name],
                self.folder / files[name],
            )
            try:
                new.hardlink_to(old)
            except OSError:
                shutil.copyfile(old, new)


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
    manifest["inputs"] = fingerprints(inputs)
    with _locked(path):
        _check_replaceable(path, kind)
        shutil.rmtree(path / STAGING, ignore_errors=True)
        try:
            writer = Writer(path / STAGING)
            yield writer
            _publish(path, writer, manifest)
        except BaseException:
            shutil.rmtree(path / STAGING, ignore_errors=True)
            if [entry.name for entry in path.iterdir()] == [LOCK]:
                shutil.rmtree(path, ignore_errors=True)
            raise


def open_artefact(path: StrPath, kind: Kind) -> Artefact:
    """Check every file against its checksum and map it into memory."""
    path = Path(path)
    while True:
        manifest = read_manifest(path, kind)
        try:
            folder = path / manifest["data"]
            arrays = {
                Path(file).stem: _map(folder / file, digest)
                for file, digest in manifest["files"].items()
            }
            return Artefact(path, manifest, arrays)
        except FileNotFoundError as error:
            # If the manifest has changed, a rebuild removed the generation under us.
            if read_manifest(path, kind) == manifest:
                problem = f"this file of the {kind.name} is missing; rebuild it"
                raise ArtefactError(problem, error.filename) from error


def read_manifest(path: StrPath, kind: Kind) -> dict[str, Any]:
    file = Path(path) / MANIFEST
    if not file.is_file():
        raise ArtefactError(f"no {kind.name} here ({MANIFEST} not found)", path)
    manifest = _parse(file)
    if manifest is None:
        raise ArtefactError(f"damaged, or not the manifest of a clir {kind.name}", file)
    if manifest["kind"] != kind.name:
        raise ArtefactError(f"expected kind '{kind.name}', found '{manifest['kind']}'", path)
    if manifest["format"] > kind.version:
        problem = f"format version {manifest['format']} is newer than this release reads"
        raise ArtefactError(f"{problem}; upgrade clir", path)
    if manifest.get("checksum") != _digest(manifest):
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
    return [digest for _, digest in manifest["inputs"]] == [fingerprint(p) for p in inputs]


def _parse(file: Path) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        match json.loads(file.read_bytes()):
            case {"kind": str(), "format": int(), "files": dict()} as manifest:
                return manifest
    return None


def _digest(manifest: Mapping[str, Any]) -> str:
    body = {key: value for key, value in manifest.items() if key != "checksum"}
    return xxhash.xxh3_64_hexdigest(json.dumps(body).encode())


def _map(file: Path, digest: str) -> np.ndarray:
    if checksum(file) != digest:
        raise ArtefactError("damaged or truncated; rebuild the artefact", file)
    if file.suffix == ".npy":
        return np.asarray(np.load(file, mmap_mode="r", allow_pickle=False))
    if file.stat().st_size == 0:  # an empty file cannot be mapped
        return np.frombuffer(b"", np.uint8)
    return np.asarray(np.memmap(file, np.uint8, "r"))


def _check_replaceable(path: Path, kind: Kind) -> None:
    if not path.exists():
        return
    if not path.is_dir():
        raise ArtefactError("is a file; refusing to overwrite it", path)
    manifest = _parse(path / MANIFEST) if (path / MANIFEST).is_file() else None
    if manifest is None:
        # Our lock file marks a folder whose build was killed or whose manifest is damaged.
        if any(path.iterdir()) and not (path / LOCK).exists():
            raise ArtefactError(f"holds files but no {kind.name}; refusing to overwrite it", path)
    elif manifest["kind"] != kind.name:
        raise ArtefactError(f"is of kind '{manifest['kind']}'; refusing to overwrite it", path)
    elif manifest["format"] > kind.version:
        raise ArtefactError("was written by a newer release; upgrade clir", path)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info("Waiting for another build of %s", path)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _publish(path: Path, writer: Writer, manifest: dict[str, Any]) -> None:
    shutil.rmtree(writer.scratch)
    files = sorted(writer.folder.iterdir())
    for file in files:
        with file.open("rb") as handle:
            os.fsync(handle.fileno())
    manifest |= {"facts": writer.facts, "files": {file.name: checksum(file) for file in files}}
    # Named by content, so that the same inputs give the same manifest.
    manifest["data"] = f"data-{_digest(manifest)}"
    generation = path / manifest["data"]
    generation.mkdir(exist_ok=True)
    for file in files:
        file.replace(generation / file.name)
    manifest = json.loads(json.dumps(manifest))
    manifest["checksum"] = _digest(manifest)
    with write_whole(path / MANIFEST) as out:
        out.write(json.dumps(manifest, indent=1) + "\n")
    for entry in path.iterdir():
        if entry != generation and _GENERATION.fullmatch(entry.name):
            if entry.is_dir():
                shutil.rmtree(entry, ignore_errors=True)
            else:
                entry.unlink()
