import csv
import json
import math

import pytest

from clir.errors import InputError
from clir.experiment.adaptation import run_study
from clir.translate.adapt.fit import perplexities, unknown_rate
from clir.translate.trained import translator_of

STUDY = """
kind = "adaptation"
languages = ["de"]
both_directions = true
tests.dev = "dev.tsv"

[retrieval]
index = "index.toml"
topics.train = { qrels = "qrels.txt", files."{language}" = "topics.{language}.tsv" }

[[steps]]
name = "baseline"
parallel = "general.tsv"

[[steps]]
name = "adapted"
parallel = ["medical.tsv", "general.tsv"]
into.en.monolingual = "docs.jsonl"
"""


@pytest.mark.slow
def test_a_study_reports_each_step_and_resumes(clir, folder):
    (folder / "study.toml").write_text(STUDY)
    first = clir("run", folder / "study.toml")
    with (folder / "study/figures.csv").open() as file:
        rows = {(r["step"], r["direction"], r["metric"]): r for r in csv.DictReader(file)}
    for column in [("de-en", "1-PER"), ("en-de", "1-PER"), ("de-en", "P@10")]:
        baseline, adapted = rows["baseline", *column], rows["adapted", *column]
        assert float(adapted["value"]) > float(baseline["value"])
        assert float(adapted["p"]) < 0.05
        assert f"{float(adapted['value']):.1f}" in (folder / "study/table.md").read_text()
    assert ("baseline", "en-de", "P@10") not in rows

    second = clir("run", folder / "study.toml")
    assert second.stdout == first.stdout and "Building" not in second.stderr
    step = '[[steps]]\nname = "plain"\nrecovery = []'
    (folder / "study.toml").write_text(STUDY + step)
    third = clir("run", folder / "study.toml")
    assert "plain" in third.stdout and "Aligning" not in third.stderr


def test_a_study_of_sentences_scores_finished_text(folder):
    study = 'kind = "adaptation"\nlanguages = ["de"]\ntranslate = "sentences"\nmetrics = "chrF"\n'
    steps = 'tests.seen = "test.tsv"\n[[steps]]\nname = "only"\nparallel = "general.tsv"'
    (folder / "study.toml").write_text(study + steps)
    (folder / "test.tsv").write_text("Das Meer ist blau.\tThe sea is blue.\n")
    assert run_study(folder / "study.toml").split()[-4:] == ["seen", "only", "100.0", "100.0"]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ('name = "x"\ntabels = 1', "step 'x': tabels: unknown key"),
        ('name = "baseline"', "two steps are called"),
        ('name = "x"\nafter = "y"', "no earlier step is called 'y'"),
    ],
)
def test_a_faulty_last_step_stops_a_study_before_it_trains(folder, step, message):
    (folder / "study.toml").write_text(f"{STUDY}[[steps]]\n{step}")
    with pytest.raises(InputError, match=message):
        run_study(folder / "study.toml")
    assert not (folder / "study").exists()


def test_scoring_files(clir, tmp_path):
    texts = {"ref": "a b c d\n", "other": "\n", "same": "\ufeffa b c d\r\n", "new": "c d a b\n"}
    for name, text in (texts | {"long": "a\nb\n"}).items():
        (tmp_path / name).write_bytes(text.encode())
    arguments = "score", "same", "new", "-r", "ref", "-r", "other"
    scores = json.loads(clir(*arguments, "--json", cwd=tmp_path).stdout)
    assert scores["same"]["BLEU"]["value"] == pytest.approx(100)
    assert [scores["new"][metric]["value"] for metric in ("1-PER", "1-CDER")] == [100, 25]
    assert "tok:13a" in clir(*arguments, "-m", "bleu", cwd=tmp_path).stdout
    failed = clir("score", "long", "-r", "ref", cwd=tmp_path, fails=True)
    assert failed.stderr == "clir: long: 2 translations for 1 references\n"


def test_scoring_translators(clir, build, folder):
    build('parallel = "general.tsv"', name="general")
    build('parallel = "medical.tsv"', name="medical")
    systems = "--translator", "general", "--translator", "medical"
    result = clir("score", "--pairs", "dev.tsv", *systems, "--queries", "--json", cwd=folder)
    general, medical = json.loads(result.stdout).values()
    assert medical["1-PER"]["low"] > general["1-PER"]["high"] and medical["1-PER"]["p"] < 0.01
    assert medical["unknown"] < general["unknown"]


def test_unknown_rate_and_perplexity(build, folder):
    kenlm = pytest.importorskip("kenlm")
    from clir.translate.lm.arpa import write_model

    system = build('parallel = "general.tsv"')
    assert unknown_rate(translator_of(system), ["Krebs Fieber", "Strand Meer"]) == 25
    write_model(folder / "lm.arpa", system.models[0], system.target.words())
    expected = kenlm.Model(str(folder / "lm.arpa")).perplexity("the crab has fever")
    assert math.isclose(
        *perplexities(translator_of(system), ["The crab has fever"]), expected, rel_tol=1e-4
    )
