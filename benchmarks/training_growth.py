"""Training on ten million pairs, made from the German ones with a vocabulary that keeps growing."""

from collections.abc import Iterator
from itertools import count, islice, pairwise
from pathlib import Path
from string import ascii_lowercase

import numpy as np

from benchmarks.harness import Bench, Comparison
from benchmarks.training import parallel_text, train
from clir.formats.parallel import read_parallel
from clir.runtime.files import write_whole
from clir.translate.corpus import Corpus, Text, encode_pairs
from clir.translate.vocabulary import WordIds

PAIRS, SMALL_PAIRS = 10_000_000, 2_000
COMMON_WORDS = 300
SHORTEST_SENTENCE = 10


def measure(bench: Bench) -> Iterator[Comparison]:
    ids = WordIds(), WordIds()
    corpus = encode_pairs(read_parallel([parallel_text(bench)], "de", "en"), *ids)
    size = SMALL_PAIRS if bench.small else PAIRS
    path = _synthetic(bench, "pairs", corpus, ids, size)
    usual, large = train(bench, parallel_text(bench)), train(bench, path)
    assert usual.seconds and large.seconds
    ratio = (large.seconds / size) / (usual.seconds / corpus.size)
    note = f"{large.note}; {ratio:.2f} times as long for each pair"
    usual = usual._replace(system=f"clir on the {corpus.size:,} real pairs")
    yield Comparison(f"train on {size:,} synthetic pairs", large._replace(note=note), [usual])

    # Most of the real pairs are dictionary entries, and memory follows the words.
    sentences = corpus if bench.small else corpus.take(corpus.source.lengths >= SHORTEST_SENTENCE)
    words = sum(len(side.words) for side in sentences) / sentences.size
    result = train(bench, _synthetic(bench, "sentences", sentences, ids, size // 10))
    yield Comparison(f"train on {size // 10:,} sentence pairs of {words:.0f} words in all", result)


def _synthetic(
    bench: Bench, name: str, corpus: Corpus, ids: tuple[WordIds, WordIds], size: int
) -> Path:
    path = bench.work / f"{name}-{size}.tsv"
    if bench.rebuild or not path.exists():
        with write_whole(path) as file:
            file.writelines(islice(_copies(corpus, ids), size))
    return path


def _copies(corpus: Corpus, ids: tuple[WordIds, WordIds]) -> Iterator[str]:
    """Each copy respells all but the commonest words, so that most of its phrases are new too."""
    for copy in count():
        mark = "".join(ascii_lowercase[int(digit)] for digit in str(copy))
        sides = (_lines(text, words, mark) for text, words in zip(corpus, ids, strict=True))
        yield from (f"{source}\t{target}\n" for source, target in zip(*sides, strict=True))


def _lines(text: Text, ids: WordIds, mark: str) -> Iterator[str]:
    common = np.argsort(np.bincount(text.words), kind="stable")[-COMMON_WORDS:]
    words = np.array(ids.words(), object)
    spellings = np.array([mark + word if word.isalpha() else word for word in words], object)
    spellings[common] = words[common]
    tokens = spellings[text.words].tolist()
    return (" ".join(tokens[start:end]) for start, end in pairwise(text.offsets.tolist()))
