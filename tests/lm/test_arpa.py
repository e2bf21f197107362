import math

import pytest

from clir.errors import InputError
from clir.formats.moses import escape
from clir.translate.lm.arpa import read_model, write_model
from clir.translate.lm.estimate import estimate
from clir.translate.lm.score import sentence_scores
from clir.translate.vocabulary import Vocabulary, WordIds
from tests.lm.texts import flat, zipf_sentences

AWKWARD = ["plain", "<s>", "</s>", "<unk>", "|||", "&amp;", "'", "5\u00a0mg", "\\end\\", "1.5"]
WORDS = AWKWARD + [f"w{number}" for number in range(490)]

# "a b c" lacks both "a b" and "b c", and there is no <unk>.
PRUNED = """\\data\\
ngram 1=5
ngram 2=1
ngram 3=1

\\1-grams:
-99\t<s>\t-0.5
-1\t</s>
-1\ta\t-0.25
-2\tb\t-0.125
-3\tc

\\2-grams:
-0.5\t<s> a

\\3-grams:
-0.1\ta b c

\\end\\
"""


def log10_scores(model, sentences):
    return sentence_scores(model, *flat(sentences)) / math.log(10)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    training = zipf_sentences(1, 2000, 450)
    model = estimate(*flat(training), len(WORDS))
    path = tmp_path_factory.mktemp("lm") / "model.arpa"
    write_model(path, model, WORDS)
    return model, path, training[:50] + zipf_sentences(2, 200, len(WORDS))


def test_kenlm_gives_our_exported_model_the_same_scores(exported):
    kenlm = pytest.importorskip("kenlm")
    model, path, sentences = exported
    oracle = kenlm.Model(str(path))
    expected = [oracle.score(" ".join(escape(WORDS[w]) for w in words)) for words in sentences]
    assert log10_scores(model, sentences) == pytest.approx(expected, abs=1e-4)


def test_export_and_import_keep_every_score(exported):
    model, path, sentences = exported
    ids = WordIds()
    again = read_model(path, ids)
    assert set(AWKWARD) <= set(ids) <= set(WORDS)
    renumbered = [[ids.get(WORDS[word], 0) for word in words] for words in sentences]
    expected = pytest.approx(log10_scores(model, sentences), abs=1e-4)
    assert log10_scores(again, renumbered) == expected


def test_a_pruned_srilm_model_scores_as_in_kenlm(data, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    path, ids = data / "formats/moses/regression/europarl.lm", WordIds()
    model = read_model(path, ids)
    write_model(tmp_path / "again.arpa", model, ids.words())
    lines = [line.split("\t") for line in path.read_text("utf-8").split("\n")[18300::7]]
    grams = [fields[1] for fields in lines if len(fields) > 1 and "s>" not in fields[1]]
    texts = [f"{a} {b}" for a, b in zip(grams, grams[::-1], strict=True)] + ["the qqq of"]
    sentences = [[ids.get(word, -1) for word in text.split()] for text in texts]
    oracle, again = kenlm.Model(str(path)), kenlm.Model(str(tmp_path / "again.arpa"))
    expected = pytest.approx([oracle.score(text) for text in texts], abs=1e-3)
    assert log10_scores(model, sentences) == expected
    assert [again.score(" ".join(map(escape, text.split()))) for text in texts] == expected


@pytest.mark.parametrize("text", [PRUNED, "\ufeff" + PRUNED.replace("\n", "\r\n")])
def test_missing_parts_of_an_ngram_back_off(tmp_path, text):
    (tmp_path / "lm").write_bytes(text.encode())
    model = read_model(tmp_path / "lm", WordIds(Vocabulary.of("abcd")))
    expected = [-0.5 - 2.25 - 0.1 - 1, -2.5 - 3.125 - 1, -100.5 - 1]
    assert log10_scores(model, [[1, 2, 3], [2, 3], [4]]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "data", "not an ARPA"),
        ("\\end\\", "", "cut short"),
        ("ngram 2=1", "ngram 2=2", "lm:16: the header announces 2 2-grams, but there are 1"),
        ("-3\tc", "x\tc", "lm:11: expected a log probability"),
        ("-3\tc", "nan\tc", "lm:11: expected a log probability"),
        ("a b c", "a b", "lm:17: expected a log probability"),
        ("a b c", "a b z", "lm:17: 'z' is not among the 1-grams"),
        ("</s>", "d", "has no </s>"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, old, new, message):
    (tmp_path / "lm").write_text(PRUNED.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_model(tmp_path / "lm", WordIds())
