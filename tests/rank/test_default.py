"""The learned ranker as users meet it."""

import json
import random
import shutil

import pytest

import clir
from clir.artefact import Kind, build_artefact
from clir.learn.folds import fold
from clir.rank.made_topics import from_sentences, from_titles, joined
from clir.rank.model import RankingModel, shipped_model
from clir.retrieval import Document
from clir.text.analyzer import Analyzer
from tests import manual


@pytest.fixture(scope="module")
def nfcorpus(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nfcorpus")
    clir.build_index(data / "nfcorpus/docs.jsonl.gz", folder)
    return clir.Searcher.open(folder, strategy="default")


@pytest.fixture
def cli(clir):
    return clir


@pytest.mark.parametrize("words", ["tea stroke", "soy bone", "eggs cancer", "iron children"])
def test_both_parts_of_a_need_are_met_where_documents_meet_them(nfcorpus, words):
    index, both = nfcorpus.retriever, " AND ".join(words.split())
    able = {hit.id for hit in clir.Searcher(index).search(both, 1000).hits}
    top = [hit.id for hit in nfcorpus.search(words, 5).hits]
    assert len(able.intersection(top)) >= min(len(able), 4) > 0


def test_feedback_holds_back_when_no_document_covers_the_query(tmp_path):
    def added(texts):
        clir.build_index(dict(enumerate([*texts, "lung", "skin", "seed oil"])), tmp_path / "index")
        searcher = clir.Searcher.open(tmp_path / "index", strategy="default")
        query = searcher.rewrite("flax gout").query
        return sum(query.terms.values()) - sum(query.before_feedback.terms.values())

    apart, together = added(["flax seed", "gout seed"]), added(["flax gout seed", "gout seed"])
    assert apart == pytest.approx(together / 2, rel=0.1)


def test_explain_says_why_a_document_stands_where_it_does(clir, demo):
    models = "--index", demo.index, "--translator", demo.translator("de")
    arguments = "explain", *models, "Blut und Diabetes", "--document", "doc02"
    *top, asked = json.loads(clir(*arguments, "--json").stdout)["documents"]
    hits = clir("search", *models, "Blut und Diabetes").stdout.splitlines()
    assert [each["id"] for each in top] == [line.split("\t")[1] for line in hits]
    assert top[0]["concepts"] == {"blut": 1, "diabetes": 1} and top[0]["reasons"]["coverage"] > 0
    assert (asked["id"], asked["concepts"]["diabetes"]) == ("doc02", 0)
    assert "neighbours" in clir(*arguments).stdout
    assert "no document 'x'" in clir(*arguments[:-1], "x", fails=True).stderr


def test_made_topics_are_hidden_from_their_collection():
    draw, words = random.Random(0), [f"word{letter * 3}" for letter in "bcdfghklmnpqrt"]

    def sentence():
        return " ".join(draw.sample(words, 7)).capitalize() + "."

    texts = [" ".join(sentence() for _ in range(5)) for _ in range(60)]
    documents = [Document(str(n), " ".join(draw.sample(words, 3)), t) for n, t in enumerate(texts)]
    documents += [each._replace(id=str(60 + n)) for n, each in enumerate(documents[:20])]
    hidden, topics = from_sentences(documents, Analyzer(), 20, draw)
    assert len(topics) == 20
    assert {id for topic in topics for id in topic.relevant} <= {each.id for each in hidden}
    assert not any(topic.text in document.text for topic in topics for document in hidden)
    hidden, topics = from_titles(documents, Analyzer(), 30, draw)
    assert not any(document.title for document in hidden)
    assert {topic.kind for topic in topics} == {"title", "broad", "two-part"}
    for _, text, relevant in topics:
        assert all({*text.split()} <= {*documents[int(id)].title.split()} for id in relevant)


def test_joined_documents_keep_every_text_and_judgment():
    documents = [Document(str(n), f"title{n}", f"<{n}>") for n in range(50)]
    made = from_titles(documents, Analyzer(), 60, random.Random(0))
    long, topics = joined(made, 4, random.Random(0))
    assert {each.text.count("<") for each in long[:-1]} == {2, 3, 4}
    assert sum(each.text.count("<") for each in long) == 50 and len(topics) == 20
    texts = {each.id: each.text for each in long}
    for before, after in zip(made.topics, topics, strict=True):
        assert f"<{before.relevant[0]}>" in texts[after.relevant[0]]


def test_the_manuals_model_is_trained_and_never_ranks_its_own_topics(
    cli, demo, tmp_path, monkeypatch
):
    work = shutil.copytree(demo.folder, tmp_path / "work")
    monkeypatch.chdir(work)
    recipe, suite = manual.blocks("ranking", "toml")
    (work / "rank").mkdir(exist_ok=True)
    (work / "rank/mine.toml").write_text(recipe)
    (work / "runs/mine.toml").write_text(suite)
    explained, trained, table = manual.run_all("ranking", work)
    assert "lacks" in explained and "terms+feedback" in trained and "\tdoc37\t" in trained
    assert "train nDCG@10" in table and "test nDCG@10" in table

    # The same judgments in another file are still known, and without folds there is a warning.
    qrels = work / "qrels/sample.train.txt"
    qrels.with_name("copy.txt").write_text("".join(qrels.read_text().splitlines(True)[::-1]))
    (work / "runs/mine.toml").write_text(suite.replace("sample.train.txt", "copy.txt"))
    (work / "rank/flat.toml").write_text(recipe.replace("= true", "= false"))
    (work / "runs/flat.toml").write_text(suite.replace("rank/mine", "rank/flat"))
    assert "too good" not in cli("run", "runs/mine.toml").stderr
    assert cli("run", "runs/flat.toml").stderr.count("too good") == 1

    topics, run = (
        clir.read_topics("topics/sample.train.de.tsv"),
        clir.read_run("runs/mine/train/mine.de.run"),
    )
    for topic, hits in run.items():
        for held_out in (fold(topic), None):
            model = RankingModel.open("rank/mine", held_out)
            searcher = clir.Searcher.open(demo.index, demo.translator("de"), ranking_model=model)
            same = searcher.search(topics[topic], 1).hits[0].score == pytest.approx(
                max(hits.values())
            )
            assert same == (held_out is not None) or len(hits) == 1


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ("[[topics]]\nqrels = 'other.txt'\nfiles.en = 'topics.tsv'", "topics 'other': no topic"),
        ("[[made_topics]]\nsentences = 0\ntitles = 0", "made_topics: none can be made"),
    ],
)
def test_a_set_that_teaches_nothing_is_refused(demo, tmp_path, keys, problem):
    (tmp_path / "topics.tsv").write_text("1\tkidney stones\n")
    (tmp_path / "other.txt").write_text("1 0 elsewhere 1\n")
    (tmp_path / "model.toml").write_text(
        f"kind = 'ranking model'\nindex = '{demo.index}'\n[[made_topics]]\ntitles = 2\n{keys}"
    )
    with pytest.raises(clir.ClirError, match=problem):
        clir.run_recipe(tmp_path / "model.toml")


def test_a_refit_keeps_only_the_collections_that_it_uses(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    head, made = (
        f"kind = 'ranking model'\nindex = '{demo.index}'\n",
        "[[made_topics]]\ntitles = 9\n",
    )
    for count, kept in (2, {"0-from_titles", "1-from_titles"}), (1, {"0-from_titles"}):
        (tmp_path / "model.toml").write_text(head + made * count)
        clir.run_recipe("model.toml")
        assert {each.name for each in (tmp_path / "model/collections").iterdir()} == kept


def test_a_model_of_version_1_opens_and_implies_the_default_strategy(demo, tmp_path):
    networks = {name: each.as_json() for name, each in shipped_model().networks.items()}
    with build_artefact(tmp_path / "old", Kind("ranking model", 1), {}) as writer:
        writer.raw("networks").write_text(json.dumps(networks))
    old = clir.Searcher.open(demo.index, ranking_model=tmp_path / "old")
    shipped = clir.Searcher.open(demo.index, strategy="default")
    assert old.search("kidney stones").hits == shipped.search("kidney stones").hits


def test_a_suite_checks_its_claims(demo, tmp_path):
    def check(keys, expect=""):
        (tmp_path / "s.toml").write_text(
            f"""kind = "suite"
            index = '{demo.folder}/index/{{collection}}'
            translators.de = '{demo.translator("de")}'
            systems = [{{ name = "none", queries = "untranslated" }}]
            {keys}
            [[sets]]
            name = "a"
            collection = "sample"
            topics.qrels = '{demo.folder}/qrels/sample.test.txt'
            topics.files.de = '{demo.folder}/topics/sample.test.de.tsv'
            {expect}"""
        )
        return clir.run_recipe(tmp_path / "s.toml", check=True)

    assert " -" in check('not_below.first-best = ["none"]').splitlines()[2]
    with pytest.raises(clir.ClirError, match="a P@10: 'none' is below 'first-best'"):
        check('not_below.none = ["first-best"]')
    with pytest.raises(clir.ClirError, match="a: 'none' has MAP"):
        check("", "expect.none.MAP = 0.99")
    with pytest.raises(clir.ClirError, match="set 'a': expect: the table has no MAP for 'typo'"):
        check("", "expect.typo.MAP = 0.99")
    with pytest.raises(clir.ClirError, match="nothing to check"):
        check("")


@pytest.mark.parametrize(
    ("text", "numeral"),
    [
        ("I have a rash", False),
        ("rash when I swim, and I itch", False),
        ("Why can't I swim", False),
        ("type I rash", True),
        ("troponin I rises", True),
        ("I have a rash of type I", True),
        ("rash and I 131", True),
    ],
)
def test_the_pronoun_i_finds_no_disease_of_type_i(text, numeral, tmp_path):
    clir.build_index({"numeral": "mucolipidosis I", "other": "rash"}, tmp_path / "index")
    hits = clir.Searcher.open(tmp_path / "index", strategy="default").search(text).hits
    assert ("numeral" in [hit.id for hit in hits]) == numeral


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("why does my rash itch", "rash"),
        ("what has she done to her rash", "rash"),
        ("WHY MY RASH", "rash"),
        ("rash in ME", "rash fatigue"),
        ("her-2 rash", "rash breast"),
        ("why me", "fatigue letter"),
        ("my AND word", "letter"),
    ],
)
def test_function_words_count_only_as_names_or_alone(text, found, tmp_path):
    texts = {"rash": "rash", "fatigue": "ME", "breast": "HER", "letter": "why my word has gone"}
    clir.build_index(texts, tmp_path / "index")
    hits = clir.Searcher.open(tmp_path / "index", strategy="default").search(text).hits
    assert {hit.id for hit in hits} == set(found.split())
