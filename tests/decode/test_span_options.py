import math
from dataclasses import replace

import pytest

from clir.errors import InputError
from clir.translate.decode.span_option import SpanOption


def translate(translator, text, *options, n=50):
    return translator.with_options(lambda tokens: options, "Extra").translate(text, n)


def texts(translation):
    return [hypothesis.text for hypothesis in translation.hypotheses]


def test_an_option_competes_by_its_score(german):
    sure, unsure = (SpanOption(0, 1, ("tumour",), math.log(p)) for p in (0.9, 0.1))
    assert texts(translate(german, "krebs", sure)) == ["tumour", "crab", "cancer"]
    assert texts(translate(german, "krebs", unsure)) == ["crab", "cancer", "tumour"]


def test_a_provider_has_its_own_tunable_feature(german):
    translator = german.with_options(lambda tokens: [SpanOption(0, 1, ("tumour",), -0.1)], "Extra")
    features = translator.translate("krebs").hypotheses[0].features
    assert (features["Extra0_0"], features["Extra0_1"]) == pytest.approx((-0.1, 1))
    assert texts(translator.with_weights({"Extra0": [0.8, -2]}).translate("krebs")) == ["crab"]
    assert [*translator.with_options(lambda tokens: [], "Extra").weights][-2:] == [
        "Extra0",
        "Extra1",
    ]


def test_an_option_replaces_the_copy_of_an_unknown_word(german):
    translation = translate(german, "xyz", SpanOption(0, 1, ("new", "words"), -3))
    assert (texts(translation), translation.untranslated) == (["new words"], ())
    assert translate(german, "xyz", SpanOption(0, 1, ("xyz",))).untranslated == ("xyz",)


def test_forced_options_exclude_all_that_overlap_them(german):
    options = [SpanOption(1, 3, (word,), -50, forced=True) for word in ("lumbago", "backache")]
    options += [SpanOption(2, 4, ("later",), forced=True), SpanOption(0, 2, ("unforced",))]
    found = texts(translate(german, "und rücken schmerz und", *options))
    assert {tuple(sorted(text.split())) for text in found} == {
        ("and", "and", "lumbago"),
        ("and", "and", "backache"),
    }


def test_a_forced_option_may_be_longer_than_any_jump(german):
    forced = SpanOption(1, 101, ("long",) * 120, forced=True)
    (text,) = texts(translate(german, "rücken " * 101 + "krebs", forced, n=1))
    assert text == "back " + "long " * 120 + "crab"


def test_providers_see_the_text_between_operators(german):
    def last_word(tokens):
        return [SpanOption(len(tokens) - 1, len(tokens), (f"of{len(tokens)}",), forced=True)]

    found = german.with_options(last_word).translate("krebs AND rücken krebs")
    assert texts(found) == ["of1 AND back of2"]


def test_new_words_are_stemmed_too(german):
    options = [SpanOption(0, 1, (word,), -i) for i, word in enumerate(["cyst", "cysts", "polyp"])]
    assert texts(translate(replace(german, distinct="terms"), "xyz", *options)) == ["cyst", "polyp"]


@pytest.mark.parametrize("span", [(0, 2, 0), (0, 0, 0), (-1, 1, 0), (0, 1, -math.inf)])
def test_an_impossible_option_is_refused(german, span):
    with pytest.raises(InputError, match="Extra gave an impossible option"):
        translate(german, "krebs", SpanOption(*span[:2], ("x",), span[2]))


def test_weights_must_fit_their_feature(german):
    with pytest.raises(InputError, match="TM0 takes 4"):
        german.with_weights({"TM0": [1]}).translate("krebs")
