"""Parallel text: tables, file pairs, OPUS zips, TMX and WMT files."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from clir.errors import InputError
from clir.formats.file_pairs import aligned_rows, in_languages, side_of
from clir.formats.languages import language_code
from clir.formats.lines import open_text
from clir.formats.pair_tables import pair_rows, report_dropped
from clir.formats.segments import tmx_rows
from clir.formats.sources import NOTICE, Source, bundles, file_source, listed
from clir.formats.xml import first_tag
from clir.names import OPUS
from clir.runtime.files import StrPath
from clir.runtime.progress import log

# A corpus is its name and its rows: a source text, then one or more translations.
Corpus = tuple[str, Iterator[list[str]]]

_OPUS_EXTRAS = (".ids", ".scores")


def read_parallel(
    paths: StrPath | Iterable[StrPath],
    source: str,
    target: str,
    encoding: str = "utf-8",
    *,
    reverse: bool = False,
) -> Iterator[tuple[str, str]]:
    """Sentence pairs. Those with an empty side are dropped, and their number is logged.

    With `reverse`, tables without a header have the target in their first column.
    """
    for name, rows in _corpora(listed(paths), source, target, encoding, reverse, references=False):
        dropped, row = 0, None
        for row in rows:
            if (left := row[0].strip()) and (right := row[1].strip()):
                yield left, right
            else:
                dropped += 1
        report_dropped(name, dropped, "an empty side")
        if row is None:
            log.warning("%s: holds no sentence pairs", name)


def read_references(
    path: StrPath | Iterable[StrPath],
    source: str,
    target: str,
    encoding: str = "utf-8",
    *,
    reverse: bool = False,
) -> list[tuple[str, list[str]]]:
    """A tuning or test set. Further columns, target files or `sysid`s are further references."""
    paths, found = listed(path), []
    for name, rows in _corpora(paths, source, target, encoding, reverse, references=True):
        items = [(row[0].strip(), [*filter(None, map(str.strip, row[1:]))]) for row in rows]
        whole = [item for item in items if all(item)]
        report_dropped(name, len(items) - len(whole), "an empty side")
        found += whole
    if not found:
        raise InputError("holds no sentence pairs", paths[0] if paths else None)
    return found


def _corpora(
    paths: list[StrPath], source: str, target: str, encoding: str, reverse: bool, references: bool
) -> Iterator[Corpus]:
    source, target = language_code(source), language_code(target)
    for files in _groups(paths, source, target):
        if len(files) > 1:
            yield files[0].name, aligned_rows(files, encoding)
            continue
        with open_text(files[0], encoding) as text:
            tag = first_tag(text)
            if tag == "tmx":
                yield text.name, tmx_rows(text, source, target)
            elif tag != "cesalign":
                yield text.name, pair_rows(text, source, target, reverse, references)


def _groups(paths: list[StrPath], source: str, target: str) -> Iterator[list[Source]]:
    """Files that hold both sides, alone; line-aligned files together, the source first."""
    named: list[Source] = []
    for path in paths:
        if (name := Path(path).as_posix()).startswith(OPUS):
            from clir.formats.opus import opus_corpus

            path = opus_corpus(name, source, target)
        for bundle in bundles(path):
            data = [file for file in bundle if not _is_extra(file)]
            if not bundle or bundle[0].inner:
                yield from _matched(in_languages(data, source, target), source, target)
            elif data and side_of(data[0], source, target):
                named += data  # its partner may be a later path
            elif data or len(paths) == 1:
                yield bundle
    yield from _matched(_with_partners(named, source, target), source, target)


def _is_extra(file: Source) -> bool:
    return bool(NOTICE.fullmatch(file.plain_name.name)) or file.suffix in _OPUS_EXTRAS


def _with_partners(files: list[Source], source: str, target: str) -> list[Source]:
    """Add the files beside these that hold the sides which the user did not name."""
    sides = {side for file in files if (side := side_of(file, source, target))}
    wanted = {side._replace(language=code) for side in sides for code in (source, target)} - sides
    folders = dict.fromkeys(Path(file.name).parent for file in files if wanted)
    beside = (file_source(f) for folder in folders for f in sorted(folder.iterdir()) if f.is_file())
    return files + [file for file in beside if side_of(file, source, target) in wanted]


def _matched(files: list[Source], source: str, target: str) -> Iterator[list[Source]]:
    corpora: dict[str, dict[str, list[Source]]] = {}
    for file in files:
        corpus, language = side_of(file, source, target) or (file.name, "")
        corpora.setdefault(corpus, {}).setdefault(language, []).append(file)
    for sides in corpora.values():
        sources, targets = sides.get(source, []), sides.get(target, [])
        members = list(chain(*sides.values()))
        if len(sources) == 1 and targets and source != target:
            yield sources + targets
        elif len(sources) > 1 and targets and source != target:
            problem = f"this and {sources[1].name} are both the {source} side; keep one"
            raise InputError(problem, sources[0].name)
        elif len(sides) > 1 and not sources and members[0].inner:
            log.warning("%s: skipped, since it has no %s side", members[0].name, source)
        else:
            yield from ([file] for file in members)
