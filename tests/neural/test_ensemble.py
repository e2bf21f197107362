import math

import numpy as np
import pytest

from clir import Searcher
from clir.errors import InputError
from clir.recipes.sections import Section, TranslatorPath, check_recipe
from clir.runtime.files import fingerprint
from clir.translate.ensemble import Ensemble
from clir.translate.names import HubName, LocalName, parse_translator
from clir.translation import Hypothesis, Translation, Translator


class Fixed(Translator):
    source_language, target_language = "", "en"

    def __init__(self, scores, source_language="de"):
        self.scores, self.source_language = scores, source_language

    def translate(self, text, n=1):
        listed = [Hypothesis(t, s, ("LM0",), np.array([s])) for t, s in self.scores.items()]
        return Translation(tuple(text.split()), tuple(listed[:n]))


BOTH = Ensemble([Fixed({"a": -100, "b": -101, "c": -105}), Fixed({"b": -1, "d": -3}, "")])


def test_scores_are_odds_against_each_members_best():
    found = {h.text: h for h in BOTH.translate("x", 10).hypotheses}
    assert list(found) == ["b", "a", "d", "c"]
    assert [h.score for h in found.values()] == pytest.approx([math.log(1 + 1 / math.e), 0, -2, -5])
    assert found["d"].features == pytest.approx(
        {"LM0": -102, "Pooled0_0": 0, "Pooled0_1": 0, "Pooled0_2": 0}
        | {"Member1LM0": -3, "Pooled1_0": 1, "Pooled1_1": math.exp(-2), "Pooled1_2": 0.5}
    )


def test_members_take_turns_within_n():
    assert [h.text for h in BOTH.translate("x", 1).hypotheses] == ["a"]
    assert {h.text for h in BOTH.translate("x", 3).hypotheses} == {"a", "b", "d"}


def test_languages_must_agree():
    assert BOTH.source_language == "de"
    assert not BOTH.has_lexicon
    with pytest.raises(InputError, match="from cs and de"):
        Ensemble([Fixed({}, "de"), Fixed({}, "cs")])


def test_an_ensemble_keeps_the_lexicon_and_fits_a_reranker_trained_without_it(demo, tmp_path):
    listed = tmp_path / "other.nbest"
    listed.write_text("0 ||| renal calculi ||| X= 1 ||| -1\n")
    both = f"{demo.translator('de')} + {listed}"
    searcher = Searcher.open(demo.index, both, demo.reranker, sources=["Nierensteine"])
    result = searcher.search("Nierensteine")
    assert "renal calculi" in [c.hypothesis.text for c in result.rewrite.candidates]
    assert result.rewrite.context.groups
    assert searcher.retriever.document(result.hits[0].id).title == "Kidney stones"


def test_names(tmp_path):
    assert parse_translator("hf:org/model:en-de") == HubName("org/model", "en", "de")
    assert parse_translator("hf:org/opus-mt-de-en") == HubName("org/opus-mt-de-en")
    assert parse_translator(tmp_path) == LocalName(tmp_path)
    (tmp_path / "this + that").mkdir()
    for path in (tmp_path / "this + that", "c++/de-en"):
        assert isinstance(parse_translator(path), LocalName)


def test_a_recipe_finds_members_beside_itself_and_knows_them_by_content(tmp_path):
    class Recipe(Section):
        translator: TranslatorPath

    def digests(folder, languages, config="{}"):
        (tmp_path / folder / "model").mkdir(parents=True, exist_ok=True)
        (tmp_path / folder / "model/config.json").write_text(config)
        table = {"translator": f"hf:model:{languages} + hf:org/name"}
        named = check_recipe(table, Recipe, tmp_path / folder / "recipe.toml").translator
        assert str(named) == f"hf:{tmp_path / folder}/model:{languages} + hf:org/name"
        return [*named.settings(), *map(fingerprint, named.files())]

    assert digests("a", "en-de") == digests("b", "en-de")
    assert digests("a", "en-de") != digests("a", "en-fr")
    assert digests("a", "en-de") != digests("a", "en-de", "{ }")
