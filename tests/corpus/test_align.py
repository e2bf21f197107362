import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clir.corpus import bitext
from clir.corpus.affinity import WordLinks
from clir.corpus.align import align_documents, align_sentences, read_sides
from clir.corpus.path import SHAPES
from clir.errors import InputError
from tests.corpus.site import beads_of, damage, f1, real_pairs

LATIN, GREEK = "bdfglmnpstaeiou", "βδφγλμνπστα" + "ειου"


def invented(count, seed=0, lengths=(4, 25)):
    """Sentences in two scripts with no word alike, and the words that translate each other."""
    rng = random.Random(seed)
    words = [
        ["".join(rng.choices(letters, k=6)) for _ in range(2000)] for letters in (LATIN, GREEK)
    ]
    weights = np.cumsum(1 / np.arange(1, 2001)).tolist()
    rows = [
        rng.choices(range(2000), cum_weights=weights, k=rng.randint(*lengths)) for _ in range(count)
    ]
    pairs = [tuple(" ".join(side[k] for k in row) for side in words) for row in rows]
    return pairs, WordLinks(*words, np.arange(2000), np.arange(2000), np.full(2000, 9))


def score(source, target, true, links=None):
    return f1(beads_of(align_documents([source], [target], links)), true)


def test_it_learns_a_lexicon_where_no_words_are_alike():
    assert score(*damage(invented(1000)[0], random.Random(0))) > 0.97


def test_a_lexicon_helps_in_either_direction():
    pairs, links = invented(25, lengths=(12, 12))
    case = damage(pairs, random.Random(3))
    turned = links._replace(source_words=links.target_words, target_words=links.source_words)
    assert score(*case) < 0.9
    assert score(*case, links) == score(*case, turned) == 1


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("gap", [range(400), range(300, 700), range(600, 1000)])
def test_a_missing_chapter(side, gap):
    pairs, links = invented(1000)
    sides = [[pair[k] for n, pair in enumerate(pairs) if k != side or n not in gap] for k in (0, 1)]
    true = [pair for n, pair in enumerate(pairs) if n not in gap]
    assert f1(list(align_sentences([sides[0]], [sides[1]], links)), true) > 0.99


def test_the_band_finds_what_a_full_search_does_and_grows_linearly(monkeypatch):
    cells, search = [], bitext.Bitext._search

    def counting(self, source, target, band):
        cells[-1] += band.start[-1]
        return search(self, source, target, band)

    monkeypatch.setattr(bitext.Bitext, "_search", counting)
    for count in (4000, 400):
        pairs, links = invented(count)
        source, target, _ = damage(pairs, random.Random(0))
        cells.append(0)
        banded = beads_of(align_documents([source], [target], links))
    assert cells[0] < 13 * cells[1]
    monkeypatch.setattr(bitext, "WIDTHS", [400])
    assert beads_of(align_documents([source], [target], links)) == banded


@given(
    st.lists(
        st.tuples(*[st.lists(st.text("ab 1-é\u200b", min_size=1), max_size=50)] * 2), max_size=3
    )
)
def test_every_sentence_is_in_one_bead(documents):
    sides = [[document[k] for document in documents] for k in (0, 1)]
    beads = align_documents(*sides)
    ends = np.vstack([(0, 0), beads.starts + SHAPES[beads.shapes]])
    assert (ends[:-1] == beads.starts).all() and np.isfinite(beads.scores).all()
    assert ends[-1].tolist() == [sum(map(len, side)) for side in sides]


def test_real_text(data):
    pairs = real_pairs(data, "medical/scielo-abstracts", 0, 500)
    assert score(*damage(pairs, random.Random(1))) > 0.95


def test_the_command(clir, tmp_path):
    french = (
        "\ufeffLe diabète de type 2\test fréquent.\r\n\r\n"
        "Merci à tous de votre lecture attentive et à très bientôt sur nos pages.\r\n"
        "Prenez 500 mg de metformine.\r\nConsultez un cardiologue.\r\n"
    )
    (tmp_path / "fr").write_bytes(french.encode())
    english = "Type 2 diabetes is frequent.\nTake 500 mg of metformin and consult a cardiologist.\n"
    assert clir("corpus", "align", tmp_path / "fr", "-", stdin=english).stdout == (
        "Le diabète de type 2 est fréquent.\tType 2 diabetes is frequent.\n"
        "Prenez 500 mg de metformine. Consultez un cardiologue.\t"
        "Take 500 mg of metformin and consult a cardiologist.\n"
    )


def test_bad_input(tmp_path):
    for name in ("fr/1", "fr/2", "en/1"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n" if name == "fr/2" else "a\n")
    for source, target, problem in (
        ("fr", "en", "2: has no file of the same name"),
        ("fr", "en/1", "two files or two folders"),
        ("fr/2", "en/1", "2: holds no sentences"),
        ("fr", "de", "de: no such file"),
    ):
        with pytest.raises(InputError, match=problem):
            read_sides(tmp_path / source, tmp_path / target)
