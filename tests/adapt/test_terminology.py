import pytest

from clir.errors import InputError
from clir.translate.adapt.glossary import Glossary
from clir.translate.adapt.sentences import SentenceTranslator
from clir.translate.trained import translator_of

GENERAL = 'parallel = "general.tsv"\nrecovery = []\n'


def texts(system, text, n=20):
    return [each.text for each in translator_of(system).translate(text, n).hypotheses]


def test_a_glossary_is_forced_in_every_hypothesis_and_keeps_its_spelling(build):
    keys = GENERAL + 'terminology.glossary = "terms.tsv"'
    system = build(keys, {"terms.tsv": "KREBS\tType-B Cancer\n"})
    assert all("type b cancer" in text for text in texts(system, "Der Krebs hat Scheren"))
    sentences = SentenceTranslator(translator_of(system, weights="sentence"))
    assert sentences.translate_text("Der Krebs hat Scheren.") == "The Type-B Cancer has claws."


def test_the_longest_term_wins():
    glossary = Glossary.of([("a b", "x"), ("b c d", "y"), ("a", "z"), ("a", "w")])
    found = {(option.start, option.end, option.words) for option in glossary(list("abcd"))}
    assert found == {(1, 4, ("y",)), (0, 1, ("z",)), (0, 1, ("w",))}


def test_a_memory_forces_exact_matches_and_guides_fuzzy_ones(build):
    memory = "Der Krebs lebt gern im Meer.\tThe crab prefers living in the sea.\n"
    system = build(GENERAL + 'terminology.memory = "memory.tsv"', {"memory.tsv": memory})
    assert texts(system, "der Krebs lebt gern im Meer.") == ["the crab prefers living in the sea ."]
    assert texts(system, "Der Krebs lebt gern im Strand.")[0] == (
        "the crab prefers living in the beach ."
    )
    assert "prefers" not in " ".join(texts(system, "lebt gern am Strand"))


def test_a_long_segment_is_matched_whole(build):
    source, target = "Meer " * 300, " ".join(f"w{n}" for n in range(300))
    system = build(GENERAL + 'terminology.memory = "m.tsv"', {"m.tsv": f"{source}\t{target}\n"})
    assert texts(system, source) == [target]


def test_synonyms_are_further_options(build):
    thesaurus = "C1\tbeach\nC1\tSea Shore\nC1\tShore, Sea\nC2\tcoast\n"
    system = build(GENERAL + 'terminology.synonyms = "t.tsv"', {"t.tsv": thesaurus})
    found = texts(system, "Strand")
    assert found[0] == "beach" and "sea shore" in found and "coast" not in found


def test_a_glossary_without_the_language_pair_is_refused(build):
    row = "C1|ENG|P|L1|PF|S1|Y|A1||||MSH|MH|D1|Shingles|0|N||\n"
    with pytest.raises(InputError, match="has no term in both de and en"):
        build(GENERAL + 'terminology.glossary = "MRCONSO.RRF"', {"MRCONSO.RRF": row})


def test_a_term_may_lack_its_accents_unless_that_makes_another_word(build):
    terms = "Gürtelrose\tshingles\nläng\tnonsense\n"
    system = build(GENERAL + 'terminology.glossary = "terms.tsv"', {"terms.tsv": terms})
    assert texts(system, "Guertelrose") == texts(system, "GURTELROSE") == ["shingles"]
    assert texts(system, "lang")[0] == "long"


def test_two_glossaries_may_overlap(build):
    system = build(GENERAL + 'terminology.glossary = "t.tsv"', {"t.tsv": "Krebs Meer\tfirst\n"})
    translator = translator_of(system).with_options(Glossary.of([("Meer Strand", "second")]))
    assert translator.translate("Krebs Meer Strand").hypotheses[0].text in (
        "first beach",
        "crab second",
    )
