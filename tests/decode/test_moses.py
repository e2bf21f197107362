import gzip
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from clir.errors import InputError
from clir.formats.moses import escape
from clir.formats.moses_nbest import nbest_line, read_nbest
from clir.translate.open import open_decoder, open_translator
from clir.translate.outside.moses_export import export_moses
from tests.decode.toy import SOURCE, random_toy


def test_moses_regression_translations_scores_and_features(regression):
    translator = open_translator(regression / "moses.ini")
    results = (regression / "results.txt").read_text("utf-8").splitlines()
    results = {key.strip(): value.strip() for key, value in (r.split("=") for r in results)}
    listed = list(read_nbest(regression / "nbest20.txt.gz"))
    sources = (regression / "to-translate.txt").read_text("utf-8").splitlines()
    assert len(sources) == 5
    for k, source in enumerate(sources):
        best = translator.translate(source).hypotheses[0]
        assert best.text == results[f"TRANSLATION_{k + 1}"]
        assert best.score == pytest.approx(float(results[f"SCORE_{k + 1}"]), abs=0.01)
        ours = {h.text: h for h in translator.translate(source, 20).hypotheses}
        theirs = {h.text: h for sentence, h in listed if sentence == k}
        assert ours.keys() == theirs.keys()
        for text, hypothesis in theirs.items():
            features = ours[text].features
            del features["UnknownWordPenalty0"]
            assert list(features) == list(hypothesis.features)
            assert features == pytest.approx(hypothesis.features, abs=0.01)
            assert ours[text].score == pytest.approx(hypothesis.score, abs=0.01)


@pytest.mark.parametrize("shape", [(1, 1, 6), (2, 2, 3)])
def test_export_and_import_give_the_same_hypotheses(tmp_path, shape):
    before = random_toy(3, *shape).open(tmp_path / "toy")
    export_moses(before, tmp_path / "out")
    after = open_decoder((tmp_path / "out").rename(tmp_path / "moved"))
    for seed in range(10):
        tokens = random.Random(seed).choices([*SOURCE, "zz"], k=3)
        old, new = (t.translate_tokens(tokens, 5).hypotheses for t in (before, after))
        assert [h.score for h in new] == pytest.approx([h.score for h in old], abs=1e-4)
        assert new[0].text == old[0].text
        assert new[0].features == pytest.approx(old[0].features, abs=1e-4)


@pytest.mark.skipif("MOSES_HOME" not in os.environ, reason="MOSES_HOME is not set")
def test_moses2_scores_an_export_as_we_do(tmp_path):
    toy = random_toy(5, tables=2, models=2)
    toy.reordering = {pair: [0.5, 0.2, 0.3] * 2 for t in toy.tables for pair in t} | toy.reordering
    translator = toy.open(tmp_path / "toy")
    ini = export_moses(translator, tmp_path / "out")
    sources = [" ".join(random.Random(seed).choices(SOURCE, k=4)) for seed in range(20)]
    command = [Path(os.environ["MOSES_HOME"], "bin", "moses2"), "-f", ini.name]
    command += ["-n-best-list", "nbest", "1", "-beam-threshold", "0", "-stack", "2000"]
    stdin = escape("\n".join(sources)).encode()
    subprocess.run(command, input=stdin, cwd=ini.parent, check=True, capture_output=True)
    theirs = open_translator(ini.parent / "nbest", sources=sources)
    for source in sources:
        score = theirs.translate(source).hypotheses[0].score
        assert translator.translate(source).hypotheses[0].score == pytest.approx(score, abs=1e-3)


def test_export_never_overwrites(german, tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        export_moses(german, tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["notes"]


@pytest.fixture
def edited(german_ini, tmp_path):
    def edit(old, new):
        shutil.copytree(german_ini.parent, tmp_path, dirs_exist_ok=True)
        text = german_ini.read_text()
        assert old in text
        (tmp_path / "moses.ini").write_text(text.replace(old, new), "utf-8")
        return tmp_path / "moses.ini"

    return edit


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "PhraseDictionaryMemory",
            "PhraseDictionaryCompact",
            r"ini:11: .*Compact is not",
        ),
        ("path=lm0", "path=gone", "ini:12: no such file: gone"),
        ("path=lm0", "path=table0", "not an ARPA"),
        ("path=lm0", "path=lm0 factor=1", "factored models"),
        ("path=lm0", "lm0", "key=value"),
        ("msd-bidirectional-fe", "hier-mslr-bidirectional-fe", "only reordering type"),
        ("TM0= 0.2 0.2", "TM0=", r"TM0 has 4 value\(s\), but 2 weight"),
        ("LM0= 0.5", "LM0= half", "ini:15: expected weights"),
        ("0 T 0", "0 T 0\n0 T 1", "a decoding path of its own"),
        ("[feature]", "[ttable-file]", r"no \[feature\] section"),
        ("[feature]", "[drop-unknown]\n1\n[feature]", "drop-unknown"),
        ("limit]\n6", "limit]\nsix", "ini:4: expected a whole number"),
    ],
)
def test_a_bad_ini_is_refused_with_its_line(edited, old, new, message):
    with pytest.raises(InputError, match=message):
        open_translator(edited(old, new))


def test_a_binary_language_model_is_named_as_such(edited):
    ini = edited("=lm0", "=binary")
    ini.with_name("binary").write_bytes(b"mmap lm http://kheafield.com/code format version 5\n\xff")
    with pytest.raises(InputError, match="binary format; name its ARPA file"):
        open_translator(ini)


def test_an_ini_as_people_save_it(edited):
    ini = edited("\n", "  # note\r\n\r\n")
    ini.write_bytes(b"\xef\xbb\xbf" + ini.read_bytes().replace(b"=lm0", b"=/old/place/lm0"))
    table = ini.with_name("table0")
    ini.with_name("table0.gz").write_bytes(gzip.compress(table.read_bytes()))
    table.unlink()
    assert open_translator(ini).translate("schmerz rücken").hypotheses[0].text == "back pain"


def test_an_nbest_file_returns_what_was_written(german, tmp_path):
    sources = ["schmerz rücken", "", "krebs AND crohn's ||| [x]"]
    lists = [german.translate(source, 5).hypotheses for source in sources]
    lines = [nbest_line(k, h, alignment=True) for k, found in enumerate(lists) for h in found]
    (tmp_path / "list").write_text("\n".join(lines), "utf-8")
    translator = open_translator(tmp_path / "list", sources=sources)
    for source, written in zip(sources, lists, strict=True):
        for old, new in zip(written[:3], translator.translate(source, 3).hypotheses, strict=True):
            assert (new.text, new.alignment.tolist()) == (old.text, old.alignment.tolist())
            assert new.features == pytest.approx({n: old.features[n] for n in new.features}, 1e-4)
            assert new.score == pytest.approx(old.score, abs=1e-4)


def test_an_nbest_file_is_unescaped_and_made_distinct(tmp_path):
    lines = [f"0 ||| crohn &apos;s  ||| d: 0 tm: -1 -2 ||| {score}\n" for score in (-2, -3)]
    (tmp_path / "list").write_text("".join(lines))
    (only,) = open_translator(tmp_path / "list", sources=["x"]).translate("x", 5).hypotheses
    assert (only.text, only.score) == ("crohn 's", -2)
    assert only.features == {"d": 0, "tm_0": -1, "tm_1": -2}


@pytest.mark.parametrize(
    ("text", "sources", "message"),
    [
        ("0 ||| a ||| LM0= 1 ||| 1\n", ["x", "y"], "but there are 2 to translate"),
        ("0 ||| a ||| LM0= 1 ||| 1\n1 ||| a ||| LM0= 1 ||| 1\n", ["x"], "holds 2 sentences"),
        ("0 ||| a ||| LM0= 1 ||| 1\n", None, "only the topics that it was made from"),
        ("0 ||| a ||| LM0= 1 ||| 1\n0 ||| a ||| nan\n", ["x"], "list:2: expected a Moses n-best"),
        ("", ["x"], "is empty"),
    ],
)
def test_a_mismatched_nbest_file_is_refused(tmp_path, text, sources, message):
    (tmp_path / "list").write_text(text)
    with pytest.raises(InputError, match=message):
        open_translator(tmp_path / "list", sources=sources)
