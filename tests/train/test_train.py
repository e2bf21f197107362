import gzip
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from clir.errors import InputError
from clir.evaluate.translation import Per
from clir.translate import align, phrases
from clir.translate.adapt.sentences import SentenceTranslator
from clir.translate.open import open_decoder
from clir.translate.outside.moses_export import export_moses
from clir.translate.phrases import PhraseSettings
from clir.translate.system import System, save_weights
from clir.translate.train import Tuning, train_translator

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "translate/sample.de-en.tsv"
TUNING = ROOT / "translate/sample.tuning.de-en.tsv"
PAIRS = [
    ("das Haus", "the house"),
    ("das Buch", "the book"),
    ("ein Buch", "a book"),
    ("ein kleines Haus", "a small house"),
    ("Leistenbruch", "inguinal hernia"),
]


def tsv(path, pairs=PAIRS):
    path.write_bytes("".join(f"{source}\t{target}\n" for source, target in pairs).encode())
    return path


def contents(folder):
    """The checksum of every array, and what training found."""
    manifest = json.loads((folder / "manifest.json").read_text())
    return manifest["files"], manifest["facts"]


def best(folder, text):
    return open_decoder(folder).translate(text).hypotheses[0].text


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    train_translator("de", "en", [tsv(folder / "pairs.tsv")], folder / "system")
    return folder / "system"


def test_five_pairs_translate_a_new_sentence(clean):
    assert best(clean, "Das kleines Buch") == "the small book"
    assert best(clean, "ein Leistenbruch") == "a inguinal hernia"


def test_sentences_get_back_their_capitals_and_hyphens(tmp_path, monkeypatch):
    monkeypatch.setattr("clir.translate.train.text.CASED_LINES", 4)
    pairs = [*PAIRS * 3, *[("ein HIV Test", "an HIV-test")] * 15]
    train_translator("de", "en", [tsv(tmp_path / "p.tsv", pairs)], tmp_path / "s")
    translator = SentenceTranslator(open_decoder(tmp_path / "s", weights="sentence"))
    assert translator.translate_text("Ein hiv test") == "An HIV-test"


def test_one_pair_is_enough(tmp_path):
    train_translator("de", "en", [tsv(tmp_path / "p.tsv", [("Haus", "house")])], tmp_path / "s")
    assert best(tmp_path / "s", "Haus") == "house"


def test_the_same_files_train_the_reverse_direction(tmp_path):
    pairs = tsv(tmp_path / "pairs.tsv")
    tuning = Tuning(pairs, Per)
    system = train_translator("en", "de", [pairs], tmp_path / "s", reverse=True, tuning=tuning)
    assert (system.source_language, system.target_language) == ("en", "de")
    assert best(tmp_path / "s", "the book") == "das buch"


@pytest.mark.parametrize("separator", ["\r", "\u2028", "\x85", "\x0c"])
def test_file_pairs_as_people_save_them_give_the_clean_system(clean, tmp_path, separator, caplog):
    sources, targets = zip(*PAIRS[:2], ("", "lost"), ("verloren", " "), *PAIRS[2:], strict=True)
    text = "\ufeff" + "".join(line.replace(" ", separator, 1) + "\r\n" for line in sources)
    (tmp_path / "corpus.de.gz").write_bytes(gzip.compress(text.encode()))
    (tmp_path / "corpus.en").write_text("\n".join(targets))
    train_translator("de", "en", [tmp_path], tmp_path / ".system")
    assert contents(tmp_path / ".system") == contents(clean)
    assert "dropped 2 pairs" in caplog.text


def test_markup_survives_training_export_and_import(tmp_path):
    pairs = [*PAIRS, ("Striche", "|||"), ("Anfang", "<s>"), ("und", "&amp;"), ("|||", "[bars]")]
    train_translator("de", "en", [tsv(tmp_path / "p.tsv", pairs)], tmp_path / "s")
    ini = export_moses(open_decoder(tmp_path / "s"), tmp_path / "moses")
    for translator in tmp_path / "s", ini:
        found = [best(translator, text) for text in ("striche", "anfang", "und")]
        assert found == ["|||", "< s >", "&amp;"]
    # A trained system copies the symbols of a query; a moses.ini looks them up.
    assert (best(tmp_path / "s", "|||"), best(ini, "|||")) == ("|||", "[ bars ]")


def test_the_result_does_not_depend_on_threads(tmp_path, monkeypatch):
    monkeypatch.setattr(align, "BATCH_CELLS", 200)
    monkeypatch.setattr(phrases, "SHARD_TOKENS", 50)
    for threads in "1", "5":
        monkeypatch.setenv("CLIR_THREADS", threads)
        train_translator("de", "en", [SAMPLE], tmp_path / threads, tuning=Tuning(TUNING, Per))
    one, five = ((tmp_path / threads / "manifest.json").read_bytes() for threads in "15")
    assert one == five


def test_settings_reach_the_system(tmp_path):
    text = tmp_path / "text.txt"
    text.write_text("a brand new phrase\n")
    system = train_translator(
        "de", "en", [SAMPLE], tmp_path / "s", [text, text], order=3, phrases=PhraseSettings(2)
    )
    assert [model.order for model in system.models] == [3, 3, 3]
    assert system.tables[0].target_length.max() == 2
    assert len(system.lexicon.target_counts) == len(system.target) == len(system.term_keys)
    assert "brand" in system.target


def test_saving_weights_keeps_the_arrays(clean, tmp_path):
    save_weights(clean, "query", {"LM0": np.array([0.25])}, tmp_path / "copy")
    save_weights(tmp_path / "copy", "sentence", {"LM0": [1]})
    weights = System.open(tmp_path / "copy").weights
    assert weights == {"query": {"LM0": [0.25]}, "sentence": {"LM0": [1]}}
    assert contents(tmp_path / "copy")[0] == contents(clean)[0]
    assert not System.open(clean).weights


def test_a_failed_build_leaves_the_old_system(tmp_path, monkeypatch):
    train_translator("de", "en", [tsv(tmp_path / "p.tsv")], tmp_path / "s")
    before = sorted((tmp_path / "s").rglob("*"))

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("clir.translate.train.stages.train_recovery", interrupt)
    with pytest.raises(KeyboardInterrupt):
        train_translator("de", "en", [SAMPLE], tmp_path / "s")
    assert sorted((tmp_path / "s").rglob("*")) == before
    assert best(tmp_path / "s", "das Buch") == "the book"


def test_a_killed_build_leaves_the_old_system(tmp_path):
    train_translator("de", "en", [tsv(tmp_path / "p.tsv")], tmp_path / "s")
    command = [sys.executable, "-m", "clir", "train", "--source", "de", "--target", "en"]
    command += ["--parallel", SAMPLE, "--out", tmp_path / "s"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("Aligning") for line in process.stderr)
        os.kill(process.pid, signal.SIGKILL)
    assert System.open(tmp_path / "s").facts["pairs"] == len(PAIRS)


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"c.de": b"a\nb\nc\n", "c.en": b"a\nb\n"}, {}, r"3 lines.* 2"),
        ({"c.tsv": b"a\tb\nf\xfcr\tfor\n"}, {}, r"c\.tsv:2: .*--encoding"),
        ({"c.tsv": b""}, {}, "no usable pairs"),
        ({"c.tsv": b"a " * 101 + b"\t" + b"b " * 101}, {}, "no usable pairs: .*over 100 words"),
        ({"c.tsv": b"a\tb\n"}, {"order": 0}, "order must be from 1"),
        ({"c.tsv": b"a\tb\n"}, {"monolingual": ["missing"]}, "missing: no such file"),
        ({"c.tsv": b"a\tb\n"}, {"tuning": Tuning("missing", Per)}, "missing: no such file"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tmp_path, files, options, message):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        train_translator("de", "en", [tmp_path / name for name in files], tmp_path / "s", **options)
    assert not (tmp_path / "s").exists()


def test_the_command_takes_several_paths_and_an_encoding(clir, tmp_path):
    (tmp_path / "a.tsv").write_bytes("žaludek\tstomach\n".encode("cp1250"))
    (tmp_path / "b.tsv").write_bytes("játra\tliver\n".encode("cp1250"))
    arguments = "--parallel a.tsv b.tsv --source cs --monolingual=a.tsv b.tsv --target en --out s"
    result = clir("train", *arguments.split(), "--encoding", "cp1250", cwd=tmp_path)
    assert result.stdout == ""
    assert best(tmp_path / "s", "žaludek játra") == "stomach liver"
    assert len(System.open(tmp_path / "s").models) == 3


def test_a_metric_without_pairs_is_refused(clir, tmp_path):
    arguments = "--source de --target en --parallel a --out s --metric bleu"
    assert "--tune" in clir("train", *arguments.split(), cwd=tmp_path, fails=True).stderr
