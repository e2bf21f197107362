import json
import os
import shutil
from dataclasses import replace

import pytest

from clir import ClirError, Searcher, run_recipe
from clir.context.alternatives import group_alternatives
from clir.formats.runs import read_run
from clir.formats.topics import read_topics
from clir.recipes.reranker import ensure_reranker
from clir.search.strategies import STRATEGIES
from clir.search.strategies.default import Default
from clir.translate.open import open_decoder
from clir.translate.outside.moses_export import export_moses
from clir.translate.outside.nbest_file import NbestFile
from clir.translation import Alternative, SourceWord


@pytest.fixture(scope="module")
def german(demo):
    return Searcher.open(demo.index, demo.translator("de"), demo.reranker)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_finds_the_topic(german, strategy):
    result = replace(german, strategy=strategy).search("Osteoporose", 3)
    document = german.retriever.document(result.hits[0].id)
    assert "osteoporosis" in f"{document.title} {document.text}".lower()
    assert result.rewrite.translation == "osteoporosis"


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("query", ["", "  ", "?!", "qqzzxxjj", "NOT Blut", "\x00"])
def test_nothing_to_search_for_gives_no_hits(german, strategy, query):
    assert replace(german, strategy=strategy).search(query).hits == []
    assert replace(german, strategy=strategy, translator=None).search(query).hits == []


@pytest.fixture(scope="module")
def with_term_models(demo, tmp_path_factory):
    work = shutil.copytree(demo.folder, tmp_path_factory.mktemp("terms") / "work")
    recipe = work / "rerank/sample.toml"
    recipe.write_text(f"term_models = true\n{recipe.read_text()}\n[[made_topics]]\n")
    run_recipe(recipe)
    return Searcher.open(demo.index, demo.translator("de"), work / "rerank/sample")


@pytest.mark.parametrize("part", sorted(Default.parts))
def test_each_part_of_the_default_strategy_takes_effect(with_term_models, part):
    text = "Schmerzen in der Brust und hoher Blutdruck"
    without = replace(with_term_models, strategy=Default(without={part}))
    assert without.search(text).hits != with_term_models.search(text).hits


def test_feedback_finds_documents_without_the_querys_words(index_of):
    texts = {"a": "quinoa seed protein", "b": "amaranth seed protein", "c": "lung", "d": "skin"}
    searcher = Searcher(index_of(texts), strategy="default")
    assert [hit.id for hit in searcher.search("quinoa").hits] == ["a", "b"]
    assert [
        hit.id
        for hit in replace(searcher, strategy=Default(without={"feedback"})).search("quinoa").hits
    ] == ["a"]


def test_an_alternative_of_two_words_counts_as_two_terms(index_of):
    index = index_of({"a": "breast cancer", "b": "cancer", "c": "cancer mastopathy"})
    options = [("breast cancer", 0.6), ("mastopathy", 0.2), ("unheard", 0.2)]
    word = SourceWord("brustkrebs", 0, tuple(Alternative(*o, "lexicon") for o in options))
    first, second = group_alternatives([word], index, set())[0]
    assert first.alternatives.keys() == {"breast", "mastopathi"}
    assert first.alternatives["breast"] > first.alternatives["mastopathi"]
    assert second.alternatives.keys() == {"cancer"}
    assert second.weight < first.weight


def test_rerank_searches_for_the_hypothesis_with_the_best_prediction(german):
    rewrite = replace(german, strategy="rerank").rewrite("Schmerzen in der Brust")
    predicted = {c.hypothesis.text: c.predicted for c in rewrite.candidates}
    assert len(predicted) > 1
    assert all(0 <= value <= 1 for value in predicted.values())
    assert predicted[rewrite.translation] == max(predicted.values())
    assert rewrite.query == Searcher(german.retriever).rewrite(rewrite.translation).query


def test_only_rerank_shows_the_rerankers_choice(demo, german):
    texts = read_topics(demo.folder / "topics/sample.train.de.tsv").values()
    text = next(text for text in texts if german.rewrite(text).context.best)
    rewrite = german.rewrite(text)
    assert rewrite.translation == replace(german, strategy="first-best").rewrite(text).translation
    assert rewrite.reranked == replace(german, strategy="rerank").rewrite(text).translation
    assert rewrite.reranked != rewrite.translation


@pytest.mark.parametrize("strategy", ["rerank", "merge", "structured", "default"])
def test_stop_words_find_nothing_whatever_else_they_might_mean(german, strategy, tmp_path):
    (tmp_path / "nbest").write_text("0 ||| the ||| X0= -1 ||| -1\n0 ||| blood ||| X0= -2 ||| -2\n")
    translator = NbestFile(tmp_path / "nbest", ["das"])
    result = replace(german, translator=translator, strategy=strategy).search("das")
    assert (result.hits, result.rewrite.translation) == ([], "the")


def test_our_own_nbest_file_is_reranked_as_the_decoder_is(clir, demo, german, tmp_path):
    text = "Schmerzen in der Brust"
    options = ("--translator", demo.translator("de"), "--index", demo.index, "--nbest", 20)
    (tmp_path / "nbest").write_text(clir("translate", *options, stdin=text).stdout)
    live = replace(german, strategy="rerank")
    saved = replace(live, translator=NbestFile(tmp_path / "nbest", [text]))
    assert saved.search(text).hits == live.search(text).hits


def test_a_moses_system_is_searched_with_queries_as_typed(demo, tmp_path):
    ini = export_moses(open_decoder(demo.translator("de"), recovery=False), tmp_path / "moses")
    assert Searcher.open(demo.index, ini).rewrite("Krebs, Blut?").query.terms.keys() >= {
        "cancer",
        "blood",
    }


def test_a_forced_translation_is_searched_as_english(german):
    forced = german.search("Krebs", translation="kidney stones")
    assert forced.hits == replace(german, translator=None).search("kidney stones").hits
    offered = german.rewrite("Krebs").candidates
    assert [c.predicted for c in forced.rewrite.candidates] == [c.predicted for c in offered]


def test_every_term_gets_a_word_that_analyses_to_it(german):
    rewrite = german.rewrite("Diät bei Diabetes")
    assert rewrite.words["diabet"] == "diabetes"
    assert rewrite.query.terms.keys() <= rewrite.words.keys()
    for term, word in rewrite.words.items():
        assert german.retriever.analyzer.terms(word) == [term]


def test_a_reranker_opens_whole_when_moved_alone(demo, german, tmp_path):
    shutil.copytree(demo.reranker, tmp_path / "moved")
    moved = Searcher.open(demo.index, demo.translator("de"), tmp_path / "moved")
    assert moved.search("Fieber und Husten").hits == german.search("Fieber und Husten").hits


def test_mismatches_are_refused(german, index_of, demo, tmp_path):
    with pytest.raises(ClirError, match="into 'en', but the index is in 'fr'"):
        replace(german, retriever=index_of({"a": "foie"}, "fr"))
    with pytest.raises(ClirError, match="needs a reranker"):
        replace(german, strategy="rerank", reranker=None)
    with pytest.raises(ClirError, match="the limit is"):
        german.search("Blut " * 3000)
    (tmp_path / "nbest").write_text("0 ||| blood ||| X0= -1 ||| -1\n0 ||| gore ||| X0= -2 ||| -2\n")
    other = Searcher.open(demo.index, tmp_path / "nbest", demo.reranker, sources=["Blut"])
    with pytest.raises(ClirError, match="needs the feature 'smt:"):
        replace(other, strategy="rerank").search("Blut")
    result = other.search("Blut")
    assert result.hits and result.rewrite.translation == "blood"
    assert [candidate.predicted for candidate in result.rewrite.candidates] == [None, None]
    with pytest.raises(ClirError, match=r"^the number of hits"):
        german.run({"1": "Blut"}, 0)


def test_a_group_without_its_resource_is_left_out(demo, tmp_path):
    (tmp_path / "bare.toml").write_text(
        f"""kind = "reranker"
        index = '{demo.index}'
        translators.de = '{demo.translator("de")}'
        cross_validate = true
        ablate_groups = true
        [[topics]]
        qrels = '{demo.folder}/qrels/sample.train.txt'
        files.de = '{demo.folder}/topics/sample.train.de.tsv'"""
    )
    manifest = ensure_reranker(tmp_path / "bare.toml") / "manifest.json"
    facts, written = json.loads(manifest.read_text())["facts"], manifest.stat().st_mtime_ns
    assert facts["left_out"].keys() == {"encyclopedia", "thesaurus"}
    assert facts["groups"] == ["smt", "idf", "feedback", "pool", "rsv"]
    assert {"lightgbm, joint", "linear, per language", "without rsv"} <= facts[
        "cross_validation"
    ].keys()
    ensure_reranker(tmp_path / "bare.toml")
    assert manifest.stat().st_mtime_ns == written


def test_the_command_line_gives_the_librarys_run(clir, demo, german, tmp_path):
    models = ["--index", demo.index, "--translator", demo.translator("de")]
    models += ["--reranker", demo.reranker]
    topics = demo.folder / "topics/sample.test.de.tsv"
    clir("search", *models, "--topics", topics, "--out", tmp_path / "run")
    expected = {
        topic: list(hits) for topic, hits in german.run(read_topics(topics)).items() if hits
    }
    assert {topic: list(hits) for topic, hits in read_run(tmp_path / "run").items()} == expected
    lines = clir("search", *models, "Hautkrebs", "-k", 3).stdout.splitlines()
    assert [line.split("\t")[1] for line in lines] == [
        h.id for h in german.search("Hautkrebs", 3).hits
    ]


def test_topics_are_read_in_the_translators_language(clir, demo, german, tmp_path):
    (tmp_path / "topics.tsv").write_text("id\ten\tde\n1\tskin\tNierensteine\n")
    models = ["--index", demo.index, "--translator", demo.translator("de")]
    arguments = [*models, "--topics", tmp_path / "topics.tsv"]
    assert clir("search", *arguments, "--out", "-").stdout.startswith("1 Q0 doc37 1 ")
    explained = clir("explain", *arguments, "--topic", 1, "--topic-language", "en", "--json")
    assert json.loads(explained.stdout)["text"] == "skin"


def test_a_failed_search_writes_nothing(clir, demo, tmp_path):
    (tmp_path / "topics.tsv").write_text(f"1\tblood\n2\t{'blood ' * 3000}\n")
    arguments = ["--topics", tmp_path / "topics.tsv", "--out", tmp_path / "run"]
    error = clir("search", "--index", demo.index, *arguments, fails=True).stderr
    assert len(error.splitlines()) == 1 and "limit" in error
    assert [path.name for path in tmp_path.iterdir()] == ["topics.tsv"]


def test_a_run_never_replaces_part_of_the_index(clir, demo, tmp_path):
    index = shutil.copytree(demo.index, tmp_path / "index")
    arguments = ["--topics", demo.folder / "topics/sample.test.en.tsv"]
    clir("search", "--index", index, *arguments, "--out", index / "manifest.json", fails=True)
    assert Searcher.open(index).search("kidney").hits


def test_explain_shows_true_precision(clir, demo, german):
    arguments = ["explain", "--index", demo.index, "--translator", demo.translator("de")]
    arguments += ["--reranker", demo.reranker, "--topic", "18"]
    arguments += ["--topics", demo.folder / "topics/sample.test.de.tsv"]
    arguments += ["--qrels", qrels := demo.folder / "qrels/sample.test.txt"]
    facts = json.loads(clir(*arguments, "--json").stdout)
    rows = [line.split() for line in qrels.read_text().splitlines()]
    relevant = {row[2] for row in rows if row[0] == "18" and int(row[3]) > 0}
    for hypothesis in facts["hypotheses"]:
        hits = Searcher(german.retriever).search(hypothesis["text"]).hits
        assert hypothesis["precision"] == len(relevant & {hit.id for hit in hits}) / 10
    printed = clir(*arguments).stdout
    assert all(part in printed for part in ("predicted P@10", "rsv:top", "Untranslated:"))


def test_a_large_batch_is_forked_and_gives_the_same_run(clir, demo, tmp_path):
    texts = list(read_topics(demo.folder / "topics/sample.test.de.tsv").values()) * 16
    (tmp_path / "topics.tsv").write_text("".join(f"{n}\t{t}\n" for n, t in enumerate(texts)))
    command = ["search", "--index", demo.index, "--translator", demo.translator("de")]
    command += ["--reranker", demo.reranker, "--topics", tmp_path / "topics.tsv", "--out"]
    for cores in "1", "3":
        clir(*command, tmp_path / cores, env=os.environ | {"CLIR_THREADS": cores})
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes() != b""
