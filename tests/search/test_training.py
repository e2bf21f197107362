"""Reranker recipes that leave little or nothing to learn."""

import pytest

from clir import ClirError, Searcher
from clir.recipes.reranker import ensure_reranker


@pytest.fixture
def train(demo, tmp_path):
    def build(keys="", language="de", text="Nierensteine", document="doc37", system="de"):
        (tmp_path / "topics.tsv").write_text(f"1\t{text}\n")
        (tmp_path / "qrels.txt").write_text(f"1 0 {document} 1\n")
        (tmp_path / "one.toml").write_text(
            f"""kind = "reranker"
            index = '{demo.index}'
            translators.de = '{demo.translator(system)}'
            {keys}
            [[topics]]
            qrels = "qrels.txt"
            files.{language} = 'topics.tsv'"""
        )
        return ensure_reranker(tmp_path / "one.toml")

    return build


@pytest.mark.parametrize("model", ["linear", "lightgbm"])
def test_one_topic_is_enough(train, demo, model):
    searcher = Searcher.open(demo.index, demo.translator("de"), train(f"model = '{model}'"))
    assert searcher.search("Nierensteine").hits[0].id == "doc37"


@pytest.mark.parametrize(
    ("recipe", "problem"),
    [
        ({"keys": "groups = ['thesaurus']"}, "none is left, as no thesaurus"),
        ({"keys": "cross_validate = true"}, "one fold"),
        ({"document": "DOC-37"}, "no topic finds a relevant document"),
        ({"system": "cs"}, "translates from 'cs', not 'de'"),
    ],
)
def test_a_useless_recipe_is_refused(train, tmp_path, recipe, problem):
    with pytest.raises(ClirError, match=problem):
        train(**recipe)
    assert not (tmp_path / "one").exists()


def test_a_reranker_of_english_topics_cannot_choose_a_translation(train, demo):
    models = demo.index, demo.translator("de"), train(language="en", text="kidney stones")
    assert Searcher.open(*models).search("Nierensteine").hits[0].id == "doc37"
    with pytest.raises(ClirError, match="trained on no translations"):
        Searcher.open(*models, "rerank")
