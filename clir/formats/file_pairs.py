"""Line-aligned files, matched by the language codes in their names."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from clir.errors import InputError
from clir.formats.languages import KNOWN
from clir.formats.lines import Text, open_text, shown
from clir.formats.segments import is_sgm, sgm_segments
from clir.formats.sources import Source
from clir.runtime.progress import log

_BOTH_SIDES = (".tsv", ".csv", ".tab", ".tmx")
_REGION = re.compile(r"(?<![A-Za-z])([a-z]{2})[-_][A-Z]{2}(?![A-Za-z])")
_LANGUAGE_PAIR = re.compile(r"(?<![a-z])(?=([a-z]{2,3})-([a-z]{2,3})(?![a-z]))")
_ROLE = re.compile(r"(?<![a-z])(src|ref|source|reference)([-.]?[a-d]|\d*)(?![a-z])")


class Side(NamedTuple):
    corpus: str  # the file's name without the language, which all sides of a corpus share
    language: str


def side_of(file: Source, source: str, target: str) -> Side | None:
    """Read `news.de`, `news.de-en.de`, `news_de.txt`, `news-ref.en.sgm`, `de/news.txt` and more."""
    if file.suffix in _BOTH_SIDES:
        return None
    codes = KNOWN | {source: source, target: target}
    roles = dict.fromkeys(("src", "source"), source) | dict.fromkeys(
        ("tgt", "trg", "target", "ref"), target
    )
    name = _REGION.sub(r"\1", file.plain_name.name).lower()
    # A pair such as `de-en` names the corpus, not a side.
    masked = name
    for pair in _LANGUAGE_PAIR.finditer(name):
        if pair[1] in codes and pair[2] in codes:
            masked = f"{masked[: pair.start()]:#<{pair.end(2)}}{masked[pair.end(2) :]}"
    words = list(re.finditer(r"(?<![a-z0-9])([a-z]+)(\d?|\.\d)(?![a-z0-9])", masked))[::-1]
    for names in (codes, roles):
        for word in words:
            if word[1] in names:
                rest = _ROLE.sub("*", f"{name[: word.start()]}*{name[word.end() :]}")
                folder = f"{Path(file.name).parent}/"
                return Side(folder + re.sub(r"\*([-._]\*)*", "*", rest), names[word[1]])
    home = Path(file.name).parent
    if (language := codes.get(home.name.lower())) and language in (source, target):
        return Side(f"{home.parent}/*/{name}", language)
    return None


def named_pairs(name: str) -> list[tuple[str, str]]:
    """The language pairs in a name such as `news.de-en.tsv` or `deu_eng/train.tsv`."""
    found = _LANGUAGE_PAIR.findall(name.lower().replace("_", "-"))
    pairs = [(KNOWN[a], KNOWN[b]) for a, b in found if a in KNOWN and b in KNOWN]
    return [(a, b) for a, b in pairs if a != b]  # `de-DE` is one language


def other_pair(name: str, source: str, target: str) -> str | None:
    """The language pair in a name if it is not the wanted one, such as `fr-en` for de and en."""
    wanted = {source, target}
    # A pair with neither language is more likely a pair of words, such as `per-it`.
    pairs = [pair for pair in named_pairs(name) if wanted & set(pair)]
    if pairs and len(wanted & KNOWN.keys()) == 2 and wanted - set(chain(*pairs)):
        return "-".join(pairs[0])
    return None


def in_languages(files: list[Source], source: str, target: str) -> list[Source]:
    """A folder's files, except those whose names or folders indicate other languages."""
    folders = {
        file: {KNOWN[p] for p in map(str.lower, file.plain_name.parent.parts) if p in KNOWN}
        for file in files
    }
    # `it/` may be a domain. It means Italian only if the source language has a folder too.
    by_language = any(source in codes for codes in folders.values())
    others = dict.fromkeys(
        file
        for file, codes in folders.items()
        if other_pair(file.inner, source, target)
        or (by_language and source not in codes and codes - {target})
    )
    if others:
        message = "skipped %d files named for other languages than %s and %s, such as %s"
        log.warning(message, len(others), source, target, next(iter(others)).name)
    return [file for file in files if file not in others]


def aligned_rows(files: list[Source], encoding: str) -> Iterator[list[str]]:
    """The source file's lines, each with those of the other files."""
    with ExitStack() as stack:
        texts = [stack.enter_context(open_text(file, encoding)) for file in files]
        if is_sgm(texts[0]):
            yield from _sgm_rows(texts)
            return
        columns = [(line for _, lines in text.batches() for line in lines) for text in texts]
        rows = zip_longest(*columns)
        for shared, row in enumerate(rows):
            if None in row:
                _check_ends(chain([row], rows), shared, texts)
                return
            yield list(row)


def _check_ends(
    rest: Iterator[tuple[str | None, ...]],
    shared: int,
    texts: list[Text],
) -> None:
    """Files may differ in the blank lines at their ends, and in nothing else."""
    counts, unmatched = [shared] * len(texts), False
    for row in rest:
        counts = [count + (line is not None) for count, line in zip(counts, row, strict=True)]
        unmatched = unmatched or any(line and line.strip() for line in row)
    if unmatched:
        sizes = ", but ".join(f"{t.name} has {n} lines" for t, n in zip(texts, counts, strict=True))
        raise InputError(f"parallel files differ in length: {sizes}")


def _sgm_rows(texts: list[Text]) -> Iterator[list[str]]:
    """Segments are matched by id, since one file may hold several references."""
    segments = list(sgm_segments(texts[0]))
    rows = {segment.key: [segment.text] for segment in segments}
    if len(rows) < len(segments):
        raise texts[0].error("two segments of one document have the same id")
    for text in texts[1:]:
        references = list(sgm_segments(text))
        keys = {segment.key for segment in references}
        if odd := keys ^ rows.keys():
            raise InputError(
                f"parallel files differ: {texts[0].name} has {len(rows)} segments, {text.name} "
                f"has {len(keys)}, and only one has {shown(' '.join(min(odd)))}"
            )
        for segment in references:
            rows[segment.key].append(segment.text)
    yield from rows.values()
