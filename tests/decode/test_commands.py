import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest

from clir import limits
from clir.errors import InputError
from clir.formats.topics import read_topics
from clir.text.analyzer import Analyzer
from clir.translate.open import open_decoder
from clir.translate.outside.moses_export import export_moses
from clir.translate.system import System
from clir.translate.trained import translator_of
from clir.translation import WEIGHT_SETS
from tests import manual

THREADS = {**os.environ, "CLIR_THREADS": "3"}


def test_a_line_out_for_each_line_in(clir, german_ini, tmp_path):
    lines = "schmerz rücken\r\n\r\nkrebs\u2028und\r\nkrebs NOT xyz"
    file = tmp_path / "in.gz"
    file.write_bytes(gzip.compress(("\ufeff" + "krebs\n" * 300 + lines).encode()))
    result = clir("translate", "--translator", german_ini, file, env=THREADS)
    assert result.stdout == "crab\n" * 300 + "back pain\n\ncrab and\ncrab NOT xyz\n"


def test_nbest_lines_are_moses_own(clir, german_ini):
    options = ["--nbest", 2, "--distinct", "terms", "--alignment"]
    result = clir("translate", "--translator", german_ini, *options, stdin="'\nschmerz rücken\n")
    rows = [line.split(" ||| ") for line in result.stdout.splitlines()]
    assert [row[:2] for row in rows] == [["0", "&apos;"], ["1", "back pain"], ["1", "spine pain"]]
    assert rows[1][2].startswith("Distortion0= -3 WordPenalty0= -2 PhrasePenalty0= 2 Lexical")
    assert rows[1][4] == "1=0 0=1"


def test_an_nbest_file_translates_its_input(clir, tmp_path):
    (tmp_path / "list").write_text("0 ||| a ||| LM0= -1 ||| -1\n1 ||| b ||| LM0= -2 ||| -2\n")
    assert clir("translate", "--translator", tmp_path / "list", stdin="x\ny\n").stdout == "a\nb\n"


def test_each_answer_comes_before_the_next_line_is_written(german_ini):
    command = [sys.executable, "-m", "clir", "-q", "translate", "--translator", german_ini]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(["timeout", "60", *command], env=THREADS, bufsize=0, **pipes) as process:
        for source, target in [(b"und\n", b"and\n"), (b"\n", b"\n"), (b"krebs\n", b"crab\n")]:
            process.stdin.write(source)
            assert process.stdout.readline() == target
        # An error ends the program although its input stays open.
        process.stdin.write(b"x" * (limits.QUERY_CHARACTERS + 1) + b"\n")
        assert process.wait() == 1
        assert re.fullmatch(rb"clir: <stdin>:4: the query has 10,001 .*\n", process.stderr.read())


def test_a_bad_line_leaves_no_output_file(clir, german_ini, tmp_path):
    (tmp_path / "in").write_bytes("krebs\nrücken\n".encode("latin-1"))
    command = ["translate", "--translator", german_ini, tmp_path / "in", "--out", tmp_path / "out"]
    assert "in:2:" in clir(*command, fails=True, env=THREADS).stderr
    assert [file.name for file in tmp_path.iterdir()] == ["in"]


def test_tuning_a_moses_ini_prints_its_weights(clir, german_ini, tmp_path):
    (tmp_path / "pairs.tsv").write_text("schmerz\tthe pain\n" * 5)
    weights = clir("tune", "--translator", german_ini, tmp_path / "pairs.tsv").stdout
    ini = shutil.copytree(german_ini.parent, tmp_path / "tuned") / "moses.ini"
    ini.write_text(ini.read_text().partition("[weight]")[0] + weights)
    best = [open_decoder(f).translate("schmerz").hypotheses[0].text for f in (german_ini, ini)]
    assert best == ["pain", "the pain"]


@pytest.fixture(scope="module")
def topics(demo):
    return list(read_topics(demo.folder / "topics/sample.train.de.tsv").values())


def test_queries_differ_as_bags_and_sentences_as_strings(demo, topics):
    def most_repeats(weights):
        translator, terms = open_decoder(demo.translator("de"), weights=weights), Analyzer().terms
        lists = (translator.translate(topic, 20).hypotheses for topic in topics)
        bags = (Counter(tuple(sorted(terms(h.text))) for h in found) for found in lists)
        return max(max(counts.values()) for counts in bags)

    assert most_repeats("query") == 1 < most_repeats("sentence")


def test_recovery_can_be_switched_off(demo):
    found = [
        open_decoder(demo.translator("de"), recovery=recovery).translate("Nierensteine", 20)
        for recovery in (True, False)
    ]
    assert any("kidney" in hypothesis.text for hypothesis in found[0].hypotheses)
    assert [hypothesis.text for hypothesis in found[1].hypotheses] == ["nierensteine"]


def test_weight_sets_fall_back_towards_sentences(demo):
    system = System.open(demo.translator("de"))

    def penalties(**sets):
        weights = {name: {"PhrasePenalty0": [value]} for name, value in sets.items()}
        changed = replace(system, weights=weights)
        translators = (translator_of(changed, weights=name) for name in WEIGHT_SETS)
        return [translator.weights["PhrasePenalty0"][0] for translator in translators]

    assert penalties(query=1) == [1, 1, 0.2]
    assert penalties(retrieval=3, sentence=2) == [3, 2, 2]
    with pytest.raises(InputError, match="no weights named 'querry'"):
        open_decoder(demo.translator("de"), weights="querry")


def test_a_trained_system_translates_the_same_after_export(demo, topics, tmp_path):
    before = open_decoder(demo.translator("de"), weights="sentence", recovery=False)
    after = open_decoder(export_moses(before, tmp_path / "moses"))
    for topic in topics:
        old = before.translate(topic)
        new = after.translate(" ".join(old.source))
        assert new.hypotheses[0].text == old.hypotheses[0].text
        assert new.hypotheses[0].features == pytest.approx(old.hypotheses[0].features, abs=1e-3)


def test_the_manual(demo, tmp_path):
    folder = shutil.copytree(demo.folder, tmp_path / "demo")
    translating, tuning, exporting = manual.run_all("translation", folder)
    [python] = manual.run_all("translation", folder, "python")
    assert re.search("^.*pain.* AND .*\n0 [|]{3} .* TranslationModel0= ", translating)
    assert "Lumbago" in translating
    assert "tumour" in python
    manifest = json.loads((folder / "tuned" / "manifest.json").read_text())
    assert f"LM0= {manifest['facts']['weights']['query']['LM0'][0]}\n" in tuning
    assert "pain" in exporting
