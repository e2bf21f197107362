"""Sweeps and outside runs, on topics that each need a known number of hypotheses or setting."""

import json

import pytest

from clir import ClirError, Searcher, read_run, read_topics, run_experiment
from clir.experiment.sweeps import combinations
from clir.learn.folds import fold

HEAD = 'kind = "experiment"\nindex = "index.toml"\nmeasures = ["RR"]\n'
TOPICS = '[topics]\nqrels = "test.qrels"\nfiles.en = "test.tsv"\n'
DEV = '[dev]\nqrels = "dev.qrels"\nfiles.en = "dev.tsv"\n'
IDS = [str(number) for number in range(20)]


@pytest.fixture
def run(tmp_path):
    """With b = 0 `long` ranks first, and with b = 1 `short` does."""
    (tmp_path / "docs.tsv").write_text(f"long\tflu flu {'word ' * 50}\nshort\tflu\n")
    (tmp_path / "index.toml").write_text('kind = "index"\ndocuments = "docs.tsv"\n')
    for name, text, relevant in ("test", "flu", "long"), ("dev", "the flu", "short"):
        (tmp_path / f"{name}.tsv").write_text("".join(f"{id}\t{text}\n" for id in IDS))
        (tmp_path / f"{name}.qrels").write_text("".join(f"{id} 0 {relevant} 1\n" for id in IDS))

    def run(row, keys="", tables=TOPICS):
        (tmp_path / "e.toml").write_text(f"{HEAD}{keys}\nsystems = [{{ {row} }}]\n{tables}")
        return run_experiment(tmp_path / "e.toml")

    return run


def test_each_combination_is_a_row(run):
    table = run('name = "s", strategy = "first-best", k1 = [1, 2], b = [0, 1]').to_pandas()
    scores = dict(zip(table["system"], table["RR"], strict=True))
    assert scores.items() >= {"s (k1=1, b=0)": 1, "s (k1=2, b=0)": 1, "s (k1=2, b=1)": 0.5}.items()


def test_a_row_may_have_its_own_index(run, tmp_path):
    (tmp_path / "one.tsv").write_text("short\tflu\n")
    (tmp_path / "one.toml").write_text('kind = "index"\ndocuments = "one.tsv"\n')
    report = run('name = "s", strategy = "first-best", b = 0, index = ["index.toml", "one.toml"]')
    assert [report.mean(f"s (index={name})", "RR") for name in ("index", "one")] == [1, 0]


def test_the_dev_topics_choose_even_against_the_test_topics(run, tmp_path):
    report = run(
        'name = "s", strategy = "first-best", b = [0, 1], choose = "dev"', "", TOPICS + DEV
    )
    assert report.mean("s", "RR") == 0.5
    sweep = report.to_pandas("sweeps")[["setting", "score", "chosen"]]
    assert sweep.values.tolist() == [["b=0", 0.5, ""], ["b=1", 1, "yes"]]
    settings = json.loads((tmp_path / "e/s.en.run.settings.json").read_text())["settings"]
    assert settings["b"] == 1


def test_a_translator_s_recipe_serves_the_dev_topics_and_an_nbest_file_does_not(demo, tmp_path):
    def run(translator):
        tables = (
            f'[{table}]\nqrels = "{demo.folder}/qrels/sample.{split}.txt"\n'
            f'files.de = "{demo.folder}/topics/sample.{split}.de.tsv"\n'
            for table, split in (("topics", "test"), ("dev", "train"))
        )
        (tmp_path / "e.toml").write_text(
            f'kind = "experiment"\nindex = "{demo.index}"\ntranslators.de = "{translator}"\n'
            'systems = [{ name = "s", strategy = "merge", nbest = [1, 5], choose = "dev" }]\n'
            + "".join(tables)
        )
        return run_experiment(tmp_path / "e.toml")

    assert run(demo.folder / "translate/sample-de-en.toml").mean("s", "nDCG@10") > 0.5
    (tmp_path / "de.nbest").write_text(
        "".join(f"{n} ||| flu ||| LM0= -1 ||| -1\n" for n in range(16))
    )
    with pytest.raises(ClirError, match="translates only the test topics"):
        run("de.nbest")


def test_a_fold_is_chosen_for_by_the_other_folds(run, tmp_path):
    wanted = {id: ("long", "short")[fold(id, 2)] for id in IDS}
    (tmp_path / "test.qrels").write_text("".join(f"{t} 0 {d} 1\n" for t, d in wanted.items()))
    row = 'name = "s", strategy = "first-best", b = [0, 1], choose = "cross-validation"'
    assert set(run(row, "folds = 2").scores("s", "RR").values()) == {0.5}
    hits = read_run(tmp_path / "e/s.en.run")
    assert {topic: list(found)[1] for topic, found in hits.items()} == wanted


def test_lists_within_lists_and_tables():
    row = {"name": "n", "without": [[], ["a", "b"]], "rankers": [{"name": "r", "w": [1, [2]]}, "s"]}
    points = combinations(row)
    assert [point.choices for point in points][::3] == [
        ("without=none", "r.w=1"),
        ("without=a+b", "r.w=2"),
    ]
    assert points[-1].value == row | {
        "without": ["a", "b"],
        "rankers": [{"name": "r", "w": [2]}, "s"],
    }


@pytest.mark.parametrize(
    ("row", "tables", "message"),
    [
        ("b = [0, 2]", TOPICS, r"systems\[1\]\.b: "),
        ("b = []", TOPICS, "from 1 to 1,000 combinations"),
        (f"b = {[0] * 100}, k1 = {[0] * 100}, nbest = {[1] * 100}", TOPICS, "1,000 combinations"),
        ("b = 1, choose = 'dev'", TOPICS + DEV, "choose needs a setting with a list"),
        ("b = [0, 1], choose = 'dev'", TOPICS, r"add the table \[dev\]"),
        ("b = [0, 1], choose = 'dev'", TOPICS + TOPICS.replace("topics", "dev"), "shares 20"),
        ("feedback_terms = [5, 9]", TOPICS, "no effect on a search without feedback"),
        ("run = 'test.qrels'", TOPICS, "'strategy' has no effect on an outside run"),
    ],
)
def test_a_faulty_sweep_is_refused(run, row, tables, message):
    with pytest.raises(ClirError, match=message):
        run(f'name = "s", strategy = "first-best", {row}', "", tables)


def test_an_outside_run_is_tested_as_clir_evaluate_tests_it(run, clir, tmp_path):
    (tmp_path / "theirs.run").write_text("".join(f"q{id} Q0 long 1 1 t\n" for id in IDS[:8]))
    with pytest.raises(ClirError, match="rewrite_ids = "):
        run('name = "theirs", run = "theirs.run"')
    row = 'name = "theirs", run = "theirs.run", rewrite_ids = "q="'
    table = run(row, 'baseline = "theirs"\ntest = "t"').to_pandas().set_index("system")
    assert table.loc["theirs", "RR"] == 0.4
    runs = "e/english.en.run", "e/english-with-feedback.en.run"
    options = "--baseline", "theirs.run", "--rewrite-ids", "q=", "-m", "RR", "--test", "t", "--json"
    printed = json.loads(clir("evaluate", "test.qrels", *runs, *options, cwd=tmp_path).stdout)
    tests = printed["english.en.run"]["tests"]["RR"]
    assert table.loc["English", list(tests)].to_dict() == tests


def test_outside_runs_stand_with_their_languages(demo, tmp_path):
    (tmp_path / "a.run").write_text("18 Q0 doc37 1 1 t\n")
    rows = """systems = [
        { name = "whole", run = "a.run" }, { name = "mono", run.en = "a.run" },
        { name = "some", run.de = "a.run" },
        { name = "each", run = { cs = "a.run", de = "a.run", fr = "a.run" } }]
    """
    text = demo.recipe.read_text().replace('"../', f'"{demo.folder.as_posix()}/')
    head, tables = text[: text.index("systems")], text[text.index("[topics]") :]
    (tmp_path / "e.toml").write_text(head + rows + tables)
    languages = (
        run_experiment(tmp_path / "e.toml").to_pandas().groupby("system")["language"].agg(" ".join)
    )
    assert languages[["whole", "mono", "some", "each"]].tolist() == [
        "mean",
        "en",
        "de",
        "cs de fr mean",
    ]


def test_a_reranker_is_trained_with_the_bm25_of_its_row(demo, tmp_path):
    text = demo.recipe.read_text().replace('"../', f'"{demo.folder.as_posix()}/')
    head, tables = text[: text.index("systems")], text[text.index("[topics]") :]
    rows = 'systems = [{ name = "a", strategy = "rerank", k1 = [0.9, 3] }]\n'
    (tmp_path / "e.toml").write_text(head + rows + tables)
    run_experiment(tmp_path / "e.toml")
    (copy,) = (tmp_path / "e/rerankers").iterdir()
    assert json.loads((copy / "manifest.json").read_text())["settings"]["k1"] == 3
    searcher = Searcher.open(demo.index, demo.translator("de"), copy, "rerank", k1=3)
    run = searcher.run(read_topics(demo.folder / "topics/sample.test.de.tsv"))
    assert list(read_run(tmp_path / "e/a-k1-3.de.run")["18"]) == list(run["18"])
    usual = Searcher.open(demo.index, reranker=demo.reranker).reranker
    assert searcher.reranker.topic_model.nodes.tolist() != usual.topic_model.nodes.tolist()


def test_labels_hold_no_secret_and_tell_paths_apart():
    names = ["a/de-en.toml + http://me:secret@host/?key=secret&sourceLang=de", "plugin:mine"]
    points = combinations({"translators": {"de": names}, "index": ["v1/index", "v2/index"]})
    assert points[0].choices == (
        "translators.de=de-en + http://host/?sourceLang=de",
        "index=v1/index",
    )
