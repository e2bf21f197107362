import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clir.errors import InputError
from clir.formats.moses import escape, unescape
from clir.translate.table import build_table, options_of, table_entries, target_of
from clir.translate.table_text import read_table, write_table
from clir.translate.vocabulary import UNKNOWN, Vocabulary, WordIds

words = st.sampled_from(["a", "ab", "é", "|||", "<s>", "&amp;", "l'", "[x]", "~", "a\xa0b"])
phrases = st.lists(words, min_size=1, max_size=4).map(tuple)
tables = st.dictionaries(st.tuples(phrases, phrases), st.floats(1e-6, 1), min_size=1, max_size=30)


def load(path, reordering=None):
    source, target = WordIds(), WordIds()
    return read_table(path, source, target, reordering), source.freeze(), target.freeze()


def save(path, rows, width):
    lines = (
        f"{escape(' '.join(f))} ||| {escape(' '.join(e))} ||| {f'{p} ' * width}\n"
        for (f, e), p in rows.items()
    )
    path.write_text("".join(lines), "utf-8")
    return path


@given(st.lists(st.text(max_size=5) | st.just("<unk>")), st.text(max_size=5))
def test_a_frozen_vocabulary_agrees_with_its_dictionary(known, other):
    ids = WordIds()
    numbers = ids.encode(known).tolist()
    vocabulary = ids.freeze()
    assert vocabulary.ids(known).tolist() == numbers
    assert [vocabulary.word(number) for number in numbers] == known
    assert UNKNOWN not in numbers
    assert (other in vocabulary) == (other in known)
    assert WordIds(vocabulary) == ids


def test_a_lone_surrogate_is_an_unknown_word():
    assert Vocabulary.of(["a"]).id("\udc80") == UNKNOWN


@given(st.text("&amp;#124|<>'\"[]bar "))
def test_escaping_is_reversible_and_leaves_no_markup(text):
    assert unescape(escape(text)) == text
    assert not set(escape(text)) & set("|<>'\"[]")


@given(tables)
def test_a_table_survives_import_and_export(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("table")
    modelled = dict(list(rows.items())[::2])
    first = load(save(folder / "in", rows, 4), save(folder / "in-order", modelled, 6))
    write_table(*first, folder / "out", folder / "out-order")
    keys = [line.split(b"|||")[0] + b"|||" for line in (folder / "out").read_bytes().splitlines()]
    assert keys == sorted(keys)

    for table, source, target in first, load(folder / "out", folder / "out-order"):
        found = {}
        for phrase in {f for f, _ in rows}:
            options = options_of(table, source.ids(phrase))
            assert (np.diff(table.scores[options].sum(axis=1)) <= 0).all()
            for option in options:
                pair = phrase, tuple(map(target.word, target_of(table, option)))
                found[pair] = math.exp(table.scores[option, 0])
                orientations = np.exp(table.reordering[table.reordering_row[option]])
                assert orientations == pytest.approx([modelled.get(pair, 1)] * 6, rel=1e-4)
        assert found == pytest.approx(rows, rel=1e-4)
        assert len(table.scores) == len(rows)
        assert not options_of(table, source.ids(["never", "seen"]))
        for rebuilt, array in zip(build_table(table_entries(table)), table, strict=True):
            assert np.array_equal(rebuilt, array)


def test_old_tables_have_five_scores_and_zero_is_floored(tmp_path):
    (tmp_path / "table").write_text("a ||| x y ||| 0 1 1 1 2.718 ||| 0-0 ||| 1 1 1\n\n")
    table, *_ = load(tmp_path / "table")
    assert table.scores[0] == pytest.approx([-100, 0, 0, 0, 1], abs=1e-3)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("a ||| b", "expected 'source"),
        ("a ||| b ||| 1 x", "probabilities"),
        ("a ||| b ||| 1 nan", "probabilities"),
        ("a ||| b ||| -2.3 -1", "probabilities"),
        ("a ||| b ||| 1 1 1", "expected 2 scores"),
        ("a " * 300 + "||| b ||| 1 1", "over 255 words"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, problem):
    (tmp_path / "table").write_text(f"a ||| a ||| 1 1\n{line}\n")
    with pytest.raises(InputError, match=f"table:2: .*{re.escape(problem)}"):
        load(tmp_path / "table")
