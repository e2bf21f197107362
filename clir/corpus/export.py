"""A crawl's output: its in-domain pages, and their paragraphs by language."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import orjson
from xxhash import xxh3_64

from clir.corpus.duplicates import Duplicates
from clir.corpus.language import other_language
from clir.corpus.page import PAGES, Page
from clir.corpus.state import State
from clir.errors import InputError
from clir.runtime.files import checksum, write_whole
from clir.runtime.progress import track

WRITTEN = "written"  # for each output file, the checksums of the versions written so far


def check_unchanged(state: State, folder: Path) -> None:
    """The output is written anew by every run, which must not undo the user's edits."""
    for name, checksums in (state.fact(WRITTEN) or {}).items():
        if (folder / name).exists() and checksum(folder / name) not in checksums:
            raise InputError("was changed since the crawl wrote it; move it away", folder / name)


def export(
    state: State, folder: Path, threshold: float, languages: Collection[str]
) -> Counter[str]:
    """Returns how many pages were kept, and how many were not for each reason."""
    counts: Counter[str] = Counter()

    def wanted() -> Iterator[Page]:
        for page in state.pages():
            if not page.text:
                counts["without text"] += 1
            elif languages and page.language not in languages:
                counts["in other languages"] += 1
            elif page.relevance < threshold:
                counts["off topic"] += 1
            else:
                yield page

    originals = _originals(track(wanted(), "Pages compared"))
    counts["near-duplicates"] = sum(map(len, originals.values()))
    counts["kept"] = len(originals)
    pages = (replace(p, copies=originals[p.id]) for p in state.pages() if p.id in originals)
    _write(state, folder, _lines(track(pages, "Pages written", len(originals)), languages))
    return counts


def _originals(pages: Iterable[Page]) -> dict[str, list[str]]:
    duplicates, groups = Duplicates(), []
    for page in pages:
        if (number := duplicates.original(page.text)) is None:
            groups.append([page.id])
        else:
            groups[number].append(page.id)
    return {first: copies for first, *copies in groups}


def _lines(pages: Iterable[Page], languages: Collection[str]) -> Iterator[tuple[str, bytes]]:
    duplicates = Duplicates()
    for page in pages:
        yield PAGES, orjson.dumps(page) + b"\n"
        for paragraph in page.text.split("\n"):
            language = other_language(paragraph, page.language) or page.language
            if (not languages or language in languages) and duplicates.original(paragraph) is None:
                yield f"{language}.txt", f"{paragraph}\n".encode()


def _write(state: State, folder: Path, lines: Iterable[tuple[str, bytes]]) -> None:
    before = state.fact(WRITTEN) or {}
    for abandoned in folder.glob(".*.partial"):
        abandoned.unlink()
    files: dict[str, tuple[IO[Any], xxh3_64]] = {}
    with ExitStack() as stack:

        def begin(name: str) -> None:
            if name not in before and (folder / name).exists():
                raise InputError("was not written by this crawl; move it away", folder / name)
            files[name] = stack.enter_context(write_whole(folder / name, binary=True)), xxh3_64()

        begin(PAGES)
        for name, line in lines:
            if name not in files:
                begin(name)
            files[name][0].write(line)
            files[name][1].update(line)
        check_unchanged(state, folder)
        # Stored before the files are replaced, so that after a kill either version is recognised.
        after = {name: [*before.get(name, []), f[1].hexdigest()] for name, f in files.items()}
        state.note({WRITTEN: before | after})
    for name in before.keys() - files.keys():
        (folder / name).unlink(missing_ok=True)
