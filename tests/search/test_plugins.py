"""A user's own methods, in each place that takes ours."""

import json
import pickle
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import httpx
import pytest

from benchmarks.traffic import running_server
from clir import ClirError, Query, Searcher, Translation, plugin, run_experiment, run_recipe
from clir.plugins import Plugins
from clir.rerank.features import GROUPS
from tests import manual

EVERY_KIND = """
from dataclasses import dataclass

import numpy as np

import clir
from helpers import WORDS


@clir.plugin("translator")
def dictionary(text, n, unknown="?"):
    return clir.Translation.of(text, WORDS.get(text, [unknown]))


@clir.plugin("strategy")
@dataclass
class Nth:
    place: int = 0

    def query(self, context):
        return context.queries[min(self.place, len(context.queries) - 1)]


@clir.plugin("ranker")
def backwards(context, hits):
    return hits.rescored(-hits.scores)


@clir.plugin("feature group")
def letters(topic, resources):
    return {"count": [len(h.text) for h in topic.hypotheses]}


@clir.plugin("learner")
class Longest:
    def fit(self, features, labels):
        return {"topics": np.array([len(labels)])}

    def predict(self, model, features):
        return features[:, -1] * model["topics"][0]


@clir.plugin("learner")
def least_squares(features, labels):
    return np.linalg.lstsq(np.vstack(features), np.concatenate(labels))[0]
"""
RERANKER = """kind = "reranker"
plugins = "../mine.py"
index = "../index/sample"
translators.de = "../translate/sample-de-en"
topics = [{ qrels = "../qrels/sample.train.txt", files.de = "../topics/sample.train.de.tsv" }]
"""
MODELS = "index/sample", "translate/sample-de-en", "rerank/mine"


@pytest.fixture
def work(demo, tmp_path, monkeypatch):
    folder = shutil.copytree(demo.folder, tmp_path / "work")
    (folder / "mine.py").write_text(EVERY_KIND)
    (folder / "helpers.py").write_text('WORDS = {"Niere": ["kidney", "skin cancer"]}')
    (folder / "rerank/mine.toml").write_text(RERANKER)
    monkeypatch.chdir(folder)
    return folder


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def trains(work, **options):
    manifest = work / "rerank/mine/manifest.json"
    before = manifest.exists() and manifest.stat().st_mtime_ns
    run_recipe("rerank/mine.toml", **options)
    return manifest.stat().st_mtime_ns != before


def test_the_manuals_example(work):
    code, search = manual.blocks("extending", "python")
    reranker, experiment = manual.blocks("extending", "toml")
    assert len((code + reranker + experiment).splitlines()) < 40
    (work / "mine.py").write_text(code)
    (work / "rerank/mine.toml").write_text(reranker)
    (work / "runs/mine.toml").write_text(experiment)
    [printed] = manual.run_all("extending", work)
    assert re.search(r"^de +mine .*\d\.\d{4}$", printed, re.MULTILINE)
    assert "against theirs" in printed and "by_title.weight=4" in printed
    assert re.search(r"^1\tdoc37\t", printed, re.MULTILINE)
    facts = json.loads((work / "rerank/mine/manifest.json").read_text())["facts"]
    assert "letters:count" in facts["features"]["hypothesis"]
    assert manual.run(search, work, "python").count("Hit(") == 2


def test_a_translator_strategy_and_ranker_in_every_interface(work, clir):
    expected = [hit.id for hit in Searcher.open("index/sample").search("skin cancer", 100).hits]
    options = {"strategy": "Nth:place=1", "plugins": "mine.py"}
    searcher = Searcher.open("index/sample", "plugin:dictionary", **options)
    assert [hit.id for hit in searcher.search("Niere", 100).hits] == expected
    searcher = Searcher.open("index/sample", "plugin:dictionary", rankers="backwards", **options)
    last = searcher.search("Niere", 1).hits[0]
    assert last.id == expected[-1] != expected[0]

    flags = "--index index/sample --plugin mine.py --strategy Nth:place=1 --ranker backwards"
    printed = clir("search", *flags.split(), "--translator", "plugin:dictionary", "Niere").stdout
    assert printed.startswith(f"1\t{last.id}\t")

    served = flags.replace("index/", f"{work}/index/").replace("mine.py", f"{work}/mine.py").split()
    with running_server(*served, "--translator", "de=plugin:dictionary", "--workers", 2) as server:
        reply = httpx.get(f"{server.url}/search?q=Niere&lang=de", trust_env=False).json()
    assert reply["hits"][0]["id"] == last.id

    (work / "de.tsv").write_text("1\tNiere\n")
    (work / "qrels.txt").write_text(f"1 0 {last.id} 1\n")
    (work / "own.toml").write_text(
        """kind = "experiment"
        plugins = ["mine.py"]
        index = "index/sample"
        measures = ["P@1"]
        translators.de = "plugin:dictionary"
        topics = { qrels = "qrels.txt", files.de = "de.tsv" }
        systems = [{ name = "a", strategy = { name = "Nth", place = 1 }, rankers = "backwards" }]"""
    )
    assert run_experiment("own.toml").mean("a", "P@1") == 1
    edit(work / "helpers.py", "skin cancer", "fever")
    assert run_experiment("own.toml").mean("a", "P@1") == 0


@pytest.mark.parametrize("model", ["Longest", "least_squares"])
def test_a_learner_is_stored_and_needs_its_file(work, clir, model):
    (work / "rerank/mine.toml").write_text(f'model = "{model}"\ngroups = "letters"\n{RERANKER}')
    clir("run", "rerank/mine.toml")
    rewrite = Searcher.open(*MODELS, "rerank", plugins="mine.py").rewrite("Schmerzen in der Brust")
    lengths = [len(candidate.hypothesis.text) for candidate in rewrite.candidates]
    assert len(rewrite.translation) == max(lengths) > min(lengths)
    flags = "--index {} --translator {} --reranker {}".format(*MODELS).split()
    error = clir("search", *flags, "Niere", fails=True).stderr
    assert error.count("\n") == 1 and "feature group letters" in error and "--plugin" in error


def test_only_a_change_to_its_own_code_retrains_a_reranker(work):
    assert trains(work) and not trains(work)
    edit(work / "mine.py", "-hits.scores", "1 - hits.scores")
    edit(work / "mine.py", "import clir\n", "import clir  # a comment\n")
    assert not trains(work)
    for file, old, new in (
        ("mine.py", "len(h.text)", "h.score"),
        ("helpers.py", "WORDS", "A=WORDS"),
    ):
        edit(work / file, old, new)
        with pytest.raises(ClirError, match="letters has changed since training"):
            Searcher.open(*MODELS, plugins="mine.py")
        assert trains(work)
        assert Searcher.open(*MODELS, plugins="mine.py").search("Nierensteine").hits


def test_groups_from_python_need_no_file(work, monkeypatch):
    @plugin("feature group")
    def ones(topic, _):
        return {"one": [1] * len(topic.hypotheses)}

    edit(work / "rerank/mine.toml", 'plugins = "../mine.py"', "")
    monkeypatch.setitem(GROUPS, "added", lambda topic, _: {"scores": topic.scores})
    assert trains(work, plugins=[ones]) and trains(work, plugins=[ones])
    features = Searcher.open(*MODELS, plugins=ones).rewrite("Fieber").candidates[0].features
    assert {"ones:one", "added:scores"} <= features.keys()
    monkeypatch.delitem(GROUPS, "added")
    with pytest.raises(ClirError, match="trained with the feature group added"):
        Searcher.open(*MODELS, plugins=ones)


def test_a_searcher_with_plugins_unpickles_in_a_fresh_process(work):
    trains(work)
    searcher = Searcher.open(*MODELS, "Nth:place=1", rankers=["backwards"], plugins="mine.py")
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).search('Fieber').hits)"
    command, pickled = [sys.executable, "-c", code], pickle.dumps(searcher)
    printed = subprocess.check_output(command, input=pickled, cwd=work.parent)
    assert printed.decode() == f"{searcher.search('Fieber').hits}\n"


def test_objects_with_only_the_required_members_work(demo):
    index = Searcher.open(demo.index).retriever
    required = "analyzer document_count search term_numbers term_texts term_vectors document"
    required += " document_frequencies collection_frequencies document_ids"
    engine = SimpleNamespace(**{name: getattr(index, name) for name in required.split()})
    translator = SimpleNamespace(translate=lambda text, n: Translation.of(text, "kidney stones"))
    assert next(iter(Searcher(engine, translator).run({"1": "x"})["1"])) == "doc37"
    assert Searcher.open(engine, demo.translator("de")).search("Fieber").hits


def test_operators_filter_under_any_strategy(demo):
    def found(searcher):
        return {hit.id for hit in searcher.search("blood NOT diabetes", 100).hits}

    own = Searcher.open(demo.index, strategy=lambda context: Query({"blood": 1}))
    assert found(own) == found(Searcher.open(demo.index))


def test_a_ranker_sees_its_depth_and_the_rest_stays_below(demo):
    ranker = SimpleNamespace(depth=3, rank=lambda _, hits: hits.rescored([-3, -2, -1]))
    plain = [hit.id for hit in Searcher.open(demo.index).search("pain", 8).hits]
    searcher = Searcher.open(demo.index, rankers=ranker)
    hits = searcher.search("pain", 8).hits
    assert [hit.id for hit in hits] == [*plain[2::-1], *plain[3:]]
    assert hits == sorted(hits, key=lambda hit: (hit.score, hit.id), reverse=True)
    assert searcher.search("pain", 1).hits == hits[:1]


@pytest.mark.parametrize(
    ("code", "options", "message"),
    [
        ("x = (", {}, r"bad\.py:1: SyntaxError"),
        ("\nimport missing_module", {}, r"bad\.py:2: ModuleNotFoundError"),
        ("import clir\n@clir.plugin('ranker')\ndef f(c, h, w): ...", {"rankers": "f"}, "'w'"),
        (
            "import clir\n@clir.plugin('ranker')\ndef f(c, h): return h[::-1]",
            {"rankers": "f"},
            "falling",
        ),
        ("def unmarked(): ...", {}, "nothing is marked"),
        ("import clir\n@clir.plugin\ndef f(): ...", {}, r"write @clir.plugin\(KIND\)"),
        ("import clir\n@clir.plugin('ranker')\nclass A: ...", {}, r"no method rank\(\)"),
        ("import clir\n@clir.plugin('ranker')\ndef f(c, h): ...", {"rankers": "g"}, "from f, or"),
        ("import clir\n@clir.plugin('ranker')\ndef f(c, h): ...", {"rankers": "f:x=1"}, "'x'"),
        ("import clir\n@clir.plugin('ranker')\ndef f(c, h): ...", {"rankers": "f"}, "return hits"),
        (
            "import clir\n@clir.plugin('strategy')\ndef merge(c): ...",
            {"strategy": "merge"},
            "rename",
        ),
    ],
)
def test_a_faulty_plugin_is_one_line(demo, tmp_path, code, options, message):
    (tmp_path / "bad.py").write_text(code)
    with pytest.raises(ClirError, match=message) as error:
        Searcher.open(demo.index, plugins=tmp_path / "bad.py", **options).search("pain")
    assert "\n" not in str(error.value)


def test_each_file_gets_its_own_helpers_and_a_package_is_watched(demo, tmp_path):
    def scores():
        searcher = Searcher.open(demo.index, plugins=files, rankers=["p", "q:on=False,x=.5"])
        return searcher.search("pain", 1).hits[0].score, Plugins(files).editions["ranker q"]

    files = [tmp_path / "p/m.py", tmp_path / "q/m.py"]
    for file, factor, helper in zip(files, (1, 10), ("util", "q.util"), strict=True):
        file.parent.mkdir()
        file.with_name("util.py").write_text(f"W = {factor}")
        file.write_text(
            f"import clir, util\nfrom {helper} import W\n@clir.plugin('ranker')\n"
            f"def {file.parent.name}(c, hits, on=True, x=1):\n"
            "    return hits[:1].rescored([W * x + util.W + (0 if on else hits[0].score)])\n"
        )
    (tmp_path / "q/__init__.py").touch()
    first = scores()
    (tmp_path / "q/util.py").write_text("W = 20")
    assert (first[0], scores()[0]) == (17, 32) and first[1] != scores()[1]


def test_an_experiments_feature_group_gets_a_reranker_of_its_own(work):
    before = (work / "rerank/sample/manifest.json").read_bytes()
    edit(work / "runs/sample.toml", "systems =", 'plugins = "../mine.py"\nsystems =')
    run_experiment("runs/sample.toml")
    (own,) = (work / "runs/sample/rerankers").glob("*/manifest.json")
    assert "letters:count" in own.read_text()
    assert (work / "rerank/sample/manifest.json").read_bytes() == before
