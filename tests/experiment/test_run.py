"""Experiments small enough to score by hand, with an n-best file as the translator."""

import csv

import ir_measures
import pytest

from clir.errors import ClirError, InputError
from clir.experiment import runner
from clir.experiment.run import run_experiment

HEAD = 'kind = "experiment"\nindex = "index.toml"\n'
TOPICS = '[topics]\nqrels = "qrels"\nfiles.en = "en.tsv"\nfiles.de = "de.tsv"\n'
TRANSLATORS = '[translators]\nde = "de.nbest"\n'
FILES = {
    "docs.tsv": "a\tkidney stones\nb\tkidney failure\nc\tskin cancer\nd\tcrab salad\ne\tinsulin\n",
    "index.toml": 'kind = "index"\ndocuments = "docs.tsv"\n',
    "en.tsv": "1\tkidney\n2\tcancer\n3\tinsulin\n",
    "de.tsv": "1\tNiere\n2\tKrebs\n3\tInsulin\n",
    "qrels": "1 0 a 1\n1 0 b 1\n2 0 c 2\n3 0 e 1\n",
    "de.nbest": (
        "0 ||| kidney ||| LM0= -1 ||| -1\n"
        "1 ||| crab ||| LM0= -1 ||| -1\n"
        "1 ||| crayfish ||| LM0= -2 ||| -2\n"
        "1 ||| cancer ||| LM0= -3 ||| -3\n"
        "1 ||| skin cancer ||| LM0= -4 ||| -4\n"
        "2 ||| insulin ||| LM0= -1 ||| -1\n"
    ),
    "trial.toml": HEAD + TOPICS + TRANSLATORS,
}


@pytest.fixture
def recipe(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path / "trial.toml"


def table(recipe, name="table.csv"):
    with (recipe.with_suffix("") / name).open() as file:
        return {(row["language"], row["system"]): row for row in csv.DictReader(file)}


def times(folder):
    return {p: p.stat().st_mtime_ns for p in folder.rglob("*") if p.is_file()}


def rewritten_runs(recipe):
    before = times(recipe.parent)
    run_experiment(recipe)
    after = times(recipe.parent)
    return {p.stem for p in after if p.suffix == ".run" and after[p] != before.get(p)}


def test_the_table_agrees_with_a_count_by_hand(recipe):
    report = run_experiment(recipe)
    rows = table(recipe)
    columns = ["P@10", "% of mono", "wins", "ties", "losses"]
    assert {key[1]: [row[c] for c in columns] for key, row in rows.items()}.items() >= {
        "English": ["0.1333", "100.0", "1", "2", "0"],
        "untranslated": ["0.0333", "25.0", "0", "2", "1"],
        "first-best": ["0.1000", "75.0", "", "", ""],
        "oracle": ["0.1333", "100.0", "1", "2", "0"],
    }.items()
    assert rows["de", "first-best"]["% judged"] == "66.7"
    assert ("en", "English with feedback") in rows
    assert report.outcomes["oracle", "de"].oracle_ranks == {"1": 1, "2": 3, "3": 1}
    for name in ("change-by-topic.png", "oracle-rank.png"):
        assert (recipe.with_suffix("") / name).read_bytes().startswith(b"\x89PNG")


def test_the_run_files_score_what_the_table_says(recipe):
    report = run_experiment(recipe)
    for system in report.rows.systems:
        (path,) = recipe.with_suffix("").glob(f"{system.slug}.*.run")
        qrels = ir_measures.read_trec_qrels(str(recipe.parent / "qrels"))
        found = ir_measures.AP.calc_aggregate(qrels, ir_measures.read_trec_run(str(path)))
        assert report.mean(system.name, "MAP") == pytest.approx(found)


def test_the_mean_row_averages_each_topic_over_languages(recipe):
    (recipe.parent / "fr.nbest").write_text(FILES["de.nbest"].replace("crab", "melanoma cancer"))
    recipe.write_text(f'{HEAD}{TOPICS}files.fr = "de.tsv"\n{TRANSLATORS}fr = "fr.nbest"\n')
    printed = str(run_experiment(recipe))
    mean = table(recipe)["mean", "oracle"]
    assert (mean["wins"], mean["ties"], mean["losses"]) == ("1", "2", "0")
    assert ["first-best", "75.0", "100.0", "87.5"] in map(str.split, printed.splitlines())


def test_a_second_run_writes_nothing(recipe):
    first = str(run_experiment(recipe))
    before = times(recipe.parent)
    assert str(run_experiment(recipe)) == first
    assert times(recipe.parent) == before


def test_only_what_depends_on_a_change_is_made_again(recipe):
    everything = rewritten_runs(recipe)
    (recipe.parent / "en.tsv").write_text(FILES["en.tsv"].replace("kidney", "stones"))
    assert rewritten_runs(recipe) == {"english.en", "english-with-feedback.en"}
    assert table(recipe)["de", "first-best"]["% of mono"] == "100.0"
    (recipe.parent / "trial" / "oracle.de.run").write_text("damaged")
    assert rewritten_runs(recipe) == {"oracle.de"}
    (recipe.parent / "docs.tsv").write_text(FILES["docs.tsv"] + "f\tkidney\n")
    assert rewritten_runs(recipe) == everything


def test_an_interrupted_run_resumes(recipe, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(runner, "oracle_run", interrupt)
        run_experiment(recipe)
    assert not (recipe.parent / "trial" / "table.csv").exists()
    assert rewritten_runs(recipe) == {"oracle.de"}


def test_reference_rows_are_added_and_names_stay_text(recipe):
    systems = 'systems = [{ name = "=1+1 & $x^$ /..", strategy = "merge" }]\n'
    recipe.write_text(HEAD + systems + TOPICS + TRANSLATORS)
    run_experiment(recipe)
    names = [name for _, name in table(recipe)]
    assert names == ["English", "English with feedback", "first-best", "'=1+1 & $x^$ /.."]
    assert (recipe.parent / "trial" / "1-1-x.de.run").exists()


def test_a_monolingual_experiment(recipe):
    recipe.write_text(HEAD + '[topics]\nqrels = "qrels"\nfiles.en = "en.tsv"\n')
    report = run_experiment(recipe)
    assert report.rows.baseline.name == "English"
    assert report.mean("English", "P@10") == pytest.approx(0.4 / 3)


def test_without_monolingual_topics_there_is_no_percentage(recipe):
    recipe.write_text(HEAD + TOPICS.replace('files.en = "en.tsv"\n', "") + TRANSLATORS)
    run_experiment(recipe)
    assert table(recipe)["de", "first-best"]["% of mono"] == ""


def test_topic_ids_must_meet_the_judgments(recipe):
    (recipe.parent / "de.tsv").write_text(FILES["de.tsv"].replace("\t", "-de\t"))
    with pytest.raises(InputError, match=r"1-de.*rewrite_ids"):
        run_experiment(recipe)
    recipe.write_text(HEAD + TOPICS + 'rewrite_ids = "-de$="\n' + TRANSLATORS)
    assert run_experiment(recipe).mean("first-best", "P@10") == pytest.approx(0.1)


def test_expected_scores_are_checked_on_request(recipe):
    def expect(score):
        row = f'{{ name = "one", strategy = "first-best", expect = {{ "P@10" = {score} }} }}'
        recipe.write_text(f"{HEAD}systems = [{row}]\n{TOPICS}{TRANSLATORS}")
        return run_experiment(recipe, check=True)

    with pytest.raises(InputError, match="nothing to check"):
        run_experiment(recipe, check=True)
    expect(0.1)
    with pytest.raises(ClirError, match=r"'one' has P@10 0.1000, not 0.11"):
        expect(0.11)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('systems = [{ name = "a", strategy = "best" }]', "best"),
        ('systems = [{ name = "a", strategy = "rerank" }]', "reranker"),
        ('systems = [{ name = "a", strategy = "merge", without = ["tpyo"] }]', "tpyo"),
        ('systems = [{ name = "a", strategy = "default", without = ["tpyo"] }]', "tpyo"),
        ('systems = [{ name = "merge" }]', r"systems\[1\]: name a strategy"),
        ('systems = [{ name = "a", queries = "oracle", feedback = true }]', "no effect"),
        ('systems = [{ name = "First best", strategy = "merge" }]', "rename one"),
        ('baseline = "nobody"', "baseline: no system is called 'nobody'"),
        ('measures = ["P@ten"]', "P@ten"),
    ],
)
def test_a_faulty_experiment_is_refused_before_any_run(recipe, keys, message):
    recipe.write_text(f"{HEAD}{keys}\n{TOPICS}{TRANSLATORS}")
    with pytest.raises(InputError, match=message):
        run_experiment(recipe)
    assert not recipe.with_suffix("").exists()


def test_topics_without_a_translator_are_refused(recipe):
    recipe.write_text(HEAD + TOPICS)
    with pytest.raises(InputError, match="translators has no 'de'"):
        run_experiment(recipe)


def test_a_folder_of_the_users_is_left_alone(recipe, clir):
    recipe.with_suffix("").mkdir()
    (recipe.with_suffix("") / "table.csv").write_text("mine")
    assert "refusing to overwrite" in clir("run", recipe, fails=True).stderr
    assert (recipe.with_suffix("") / "table.csv").read_text() == "mine"
