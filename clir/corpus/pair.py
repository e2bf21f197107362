"""Finding pages that translate each other.

Candidate pairs come from the site's hints and from shared words. Sentence alignment scores them.
"""

import secrets
import shutil
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from clir.corpus.affinity import WordLinks
from clir.corpus.align import line_ranges
from clir.corpus.bitext import Beads, Bitext
from clir.corpus.candidates import similar_pages
from clir.corpus.hints import hinted
from clir.corpus.page import Page
from clir.corpus.path import SHAPES
from clir.errors import InputError
from clir.formats.languages import language_code
from clir.runtime.files import StrPath
from clir.runtime.progress import stage, track
from clir.text.sentences import split_sentences

ROUNDS = 4
HINT, STRUCTURE = 0.2, 0.1  # the most that a hint and similar markup add to a pair's score
THRESHOLD = 0.4
# A bead counts as unaligned below the first score, as aligned above the second, and partly in
# between. The scores of short beads are scaled up.
DOUBTFUL, CONVINCING = 2.0, 6.0
LONG_BEAD = 300  # characters
LOPSIDED = 4  # a page with so many times the text of another is not its translation


class PagePair(NamedTuple):
    source: Page
    target: Page
    score: float


def pair_pages(
    pages: Iterable[Page],
    source: str,
    target: str,
    links: WordLinks | None = None,
    threshold: float = THRESHOLD,
) -> list[PagePair]:
    """Each page is in at most one pair. Each round learns a lexicon from the one before."""
    sources, targets = _by_language(list(pages), language_code(source), language_code(target))
    texts = [[sentences(page) for page in side] for side in (sources, targets)]
    source_lines, target_lines = map(line_ranges, texts)
    bitext = Bitext(list(chain(*texts[0])), list(chain(*texts[1])), links)
    hints = hinted(sources, targets)
    for number in range(1, ROUNDS + 1):
        with stage(f"Pairing, round {number} of {ROUNDS}"):
            scores, beads = {}, {}
            candidates = hints | similar_pages(bitext, source_lines, target_lines)
            for i, j in track(sorted(candidates), "Candidates"):
                left, right = sources[i], targets[j]
                lengths = len(left.text) * bitext.ratio, len(right.text)
                if max(lengths) > LOPSIDED * min(lengths):
                    continue
                beads[i, j] = bitext.align(source_lines[i], target_lines[j])
                tags = left.structure.split(), right.structure.split()
                scores[i, j] = _aligned_share(bitext, beads[i, j]) + HINT * ((i, j) in hints)
                scores[i, j] += STRUCTURE * Indel.normalized_similarity(*tags)
            chosen = _one_to_one(scores, threshold)
            if number < ROUNDS:
                training = chosen
                if number == 1 and 2 * len(chosen) < len(hints):
                    # The languages share too few words, so learn first from the hinted pairs.
                    hinted_scores = {pair: scores[pair] for pair in scores if pair in hints}
                    training = _one_to_one(hinted_scores, 0) or chosen
                bitext.learn(Beads.join([beads[pair] for pair in training]))
    pairs = [PagePair(sources[i], targets[j], scores[i, j]) for i, j in chosen]
    return sorted(pairs, key=lambda pair: pair.source.id)


def sentences(page: Page) -> list[str]:
    return split_sentences(page.text, page.language)


def check_new_folder(out: StrPath) -> None:
    if Path(out).exists() and (not Path(out).is_dir() or any(Path(out).iterdir())):
        raise InputError("exists already; name a new folder", out)


def write_pairs(pairs: Sequence[PagePair], out: StrPath) -> None:
    """`out/fr/1.txt` and `out/en/1.txt` hold the sentences of the first pair, and so on."""
    check_new_folder(out)
    folder = Path(out).resolve()
    partial = folder.with_name(f".{folder.name}.{secrets.token_hex(4)}.partial")
    try:
        partial.mkdir(parents=True)
        for number, pair in enumerate(pairs, 1):
            for page in (pair.source, pair.target):
                file = partial / page.language / f"{number:0{len(str(len(pairs)))}}.txt"
                file.parent.mkdir(exist_ok=True)
                file.write_bytes("".join(f"{line}\n" for line in sentences(page)).encode())
        partial.replace(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _by_language(pages: list[Page], source: str, target: str) -> list[list[Page]]:
    if source == target or not (source + target).isalpha():
        raise InputError("--source and --target must be two language codes, such as fr and en")
    sides = [
        [p for p in pages if p.language == code and p.text.strip()] for code in (source, target)
    ]
    for code, side in zip((source, target), sides, strict=True):
        if not side:
            present = ", ".join(sorted({page.language for page in pages})) or "none at all"
            raise InputError(f"the crawl has no pages in {code}; it has {present}")
    return sides


def _aligned_share(bitext: Bitext, beads: Beads) -> float:
    """The share of both pages' characters that is aligned. A weak bead counts only in part."""
    ends = beads.starts + SHAPES[beads.shapes]
    sizes = sum(
        side.characters[ends[:, k]] - side.characters[beads.starts[:, k]]
        for k, side in enumerate((bitext.source, bitext.target))
    )
    scores = beads.scores / np.sqrt(np.minimum(sizes / LONG_BEAD, 1))
    return float(np.average(np.interp(scores, [DOUBTFUL, CONVINCING], [0, 1]), weights=sizes))


def _one_to_one(scores: dict[tuple[int, int], float], threshold: float) -> list[tuple[int, int]]:
    partners: dict[int, int] = {}
    taken = set()
    for i, j in sorted(scores, key=scores.__getitem__, reverse=True):
        if scores[i, j] >= threshold and i not in partners and j not in taken:
            partners[i] = j
            taken.add(j)
    return list(partners.items())
