import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from clir.formats.moses import escape
from clir.formats.parallel import read_parallel
from clir.text.tokenizer import tokenize
from clir.translate.align import align_words
from clir.translate.corpus import encode_pairs
from clir.translate.phrases import PhraseSettings, extract_table
from clir.translate.table_text import read_table
from clir.translate.vocabulary import WordIds
from tests.train.aligned import links_of, rows_of


@pytest.mark.slow
def test_moses_builds_the_same_tables_from_our_alignment(data, tmp_path):
    home = Path(os.environ.get("MOSES_HOME", "missing")).resolve()
    if not (home / "bin/extract").exists():
        pytest.skip("MOSES_HOME has no training programs")
    pairs = list(read_parallel([data / "parallel/de/medical/mantra-gsc.tsv.gz"], "de", "en"))
    ids = WordIds(), WordIds()
    corpus = encode_pairs(pairs, *ids)
    alignment = align_words(corpus, *ids)
    rows = np.flatnonzero(corpus.alignable())
    (tmp_path / "model").mkdir()
    files = {
        "text.de": (escape(" ".join(tokenize(pairs[row][0]))) for row in rows),
        "text.en": (escape(" ".join(tokenize(pairs[row][1]))) for row in rows),
        "model/aligned.ours": (
            " ".join(f"{i}-{j}" for i, j in links) for links in links_of(alignment.take(rows))
        ),
    }
    for name, lines in files.items():
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    options = "-root-dir . -corpus text -f de -e en -first-step 4 -last-step 7 -alignment ours"
    command = [home / "scripts/training/train-model.perl", *options.split()]
    subprocess.run([*command, "-reordering", "msd-bidirectional-fe"], cwd=tmp_path, check=True)

    reordering = next(tmp_path.glob("model/reordering-table*"))
    theirs = rows_of(read_table(tmp_path / "model/phrase-table.gz", *ids, reordering))
    ours = rows_of(extract_table(corpus, alignment, PhraseSettings(7, 7, 10_000, smooth=False)))
    assert ours.keys() == theirs.keys()
    ratios = np.array([ours[pair] / theirs[pair] for pair in ours])
    assert np.delete(ratios, [1, 3], axis=1) == pytest.approx(1, abs=1e-3)
    # Of a pair's several alignments, Moses weighs the most frequent and we weigh the best.
    assert ratios[:, [1, 3]].min() > 0.99
    assert (ratios[:, [1, 3]] < 1.01).mean() > 0.99
