"""Sentence alignment of documents that translate each other."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise
from pathlib import Path

import numpy as np

from clir.corpus.affinity import WordLinks
from clir.corpus.bitext import Beads, Bitext
from clir.errors import InputError
from clir.formats.lines import read_lines
from clir.formats.tables import one_line
from clir.runtime.files import StrPath, files_under
from clir.runtime.progress import log, stage, track

Document = Sequence[str]  # its sentences

MOST_PASSES = 8
SETTLED = 0.99  # stop once a pass leaves this share of the pairs unchanged


def align_sentences(
    sources: Sequence[Document], targets: Sequence[Document], links: WordLinks | None = None
) -> Iterator[tuple[str, str]]:
    """Pairs of text, with merged sentences joined. A sentence with no translation is left out."""
    source, target = list(chain(*sources)), list(chain(*targets))
    starts, ends = align_documents(sources, targets, links).matched()
    alone = [len(source), len(target)] - (ends - starts).sum(axis=0)
    log.info("%d pairs; left out %d source and %d target sentences", len(starts), *alone)
    for (i, j), (i_end, j_end) in zip(starts.tolist(), ends.tolist(), strict=True):
        yield " ".join(source[i:i_end]), " ".join(target[j:j_end])


def align_documents(
    sources: Sequence[Document], targets: Sequence[Document], links: WordLinks | None = None
) -> Beads:
    """Lines are numbered through all the documents. Each pass learns from the one before."""
    bitext = Bitext(list(chain(*sources)), list(chain(*targets)), links)
    documents = list(zip(line_ranges(sources), line_ranges(targets), strict=True))
    before = np.zeros(0, np.int64)
    for number in range(1, MOST_PASSES + 1):
        with stage(f"Aligning, pass {number}"):
            beads = Beads.join([bitext.align(*lines) for lines in track(documents, "Documents")])
            cells = beads.matched()[0] @ [bitext.target.size + 1, 1]
            if number == MOST_PASSES or np.isin(cells, before).sum() >= SETTLED * len(cells):
                break
            before = cells
            bitext.learn(beads)
    return beads


def line_ranges(documents: Sequence[Document]) -> list[range]:
    return [range(*ends) for ends in pairwise(accumulate(map(len, documents), initial=0))]


def read_sides(
    source: StrPath, target: StrPath, encoding: str = "utf-8"
) -> tuple[list[Document], list[Document]]:
    """Two files of sentences, or two folders whose files have the same names."""
    folders = Path(source), Path(target)
    files = [[folder] for folder in folders]
    if any(folder.is_dir() for folder in folders):
        names = [{file.relative_to(folder) for file in files_under(folder)} for folder in folders]
        if not all(folder.is_dir() for folder in folders):
            raise InputError(f"give two files or two folders, not {source} and {target}")
        if unmatched := names[0] ^ names[1]:
            name = min(unmatched)
            here, there = folders if name in names[0] else folders[::-1]
            raise InputError(f"has no file of the same name in {there}", here / name)
        files = [[folder / name for name in sorted(names[0])] for folder in folders]
    sides: list[list[Document]] = [[_sentences(file, encoding) for file in side] for side in files]
    for folder, documents in zip(folders, sides, strict=True):
        if not any(documents):
            raise InputError("holds no sentences", folder)
    return sides[0], sides[1]


def _sentences(path: Path, encoding: str) -> list[str]:
    return [sentence for _, line in read_lines(path, encoding) if (sentence := one_line(line))]
