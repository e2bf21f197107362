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

_BOTH_SIDES = (".tsv", ".csv", ".tab", ".tmx")
LANGUAGE_PAIR = re.compile(r"(?<![a-z])(?=([a-z]{2,3})-([a-z]{2,3})(?![a-z]))")
_ROLE = re.compile(r"(?<![a-z])(src|ref|source|reference)([-.]?[a-d]|\d*)(?![a-z])")


class Side(NamedTuple):
    corpus: str  # what the names of its partners have in common with its own
    language: str


def side_of(file: Source, source: str, target: str) -> Side | None:
    """Read `news.de`, `news.de-en.de`, `news_de.txt`, `news-ref.en.sgm`, `news.en1` and so on."""
    if file.suffix in _BOTH_SIDES:
        return None
    codes = KNOWN | {source: source, target: target}
    roles = dict.fromkeys(("src", "source"), source) | dict.fromkeys(
        ("tgt", "trg", "target", "ref"), target
    )
    name = file.plain_name.name.lower()
    # A pair such as `de-en` names the corpus, not a side.
    masked = name
    for pair in LANGUAGE_PAIR.finditer(name):
        if pair[1] in codes and pair[2] in codes:
            masked = f"{masked[: pair.start()]:#<{pair.end(2)}}{masked[pair.end(2) :]}"
    words = list(re.finditer(r"(?<![a-z0-9])([a-z]+)(\d?|\.\d)(?![a-z0-9])", masked))[::-1]
    for names in (codes, roles):
        for word in words:
            if word[1] in names:
                rest = _ROLE.sub("*", f"{name[: word.start()]}*{name[word.end() :]}")
                folder = f"{Path(file.name).parent}/"
                return Side(folder + re.sub(r"\*([-._]\*)*", "*", rest), names[word[1]])
    return None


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
