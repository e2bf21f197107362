import logging

import numpy as np
import pytest

from clir.errors import InputError
from clir.translate.train import train_translator
from clir.translate.trained import translator_of

MEDICAL = 'parallel = "medical.tsv"\n'
BOTH = 'parallel = ["medical.tsv", "general.tsv"]\n'
TUNING = 'tuning.pairs = "dev.tsv"\n'
REVERSE = 'kind = "translator"\nsource = "en"\ntarget = "de"\nreverse = true\n'
TOPICS = """
topics = { qrels = "qrels.txt", files.de = "topics.de.tsv", files.en = "topics.en.tsv" }
"""


def best(system, text):
    return translator_of(system, recovery=False).translate(text).hypotheses[0].text


def has(system, word):
    return system.lexicon.target_counts[system.target.id(word)] > 0


def test_a_plain_recipe_trains_what_the_train_command_does(build, folder):
    ours = build(MEDICAL + 'monolingual = "docs.jsonl"')
    theirs = train_translator(
        "de", "en", [folder / "medical.tsv"], folder / "plain", [folder / "docs.jsonl"]
    )
    assert len(ours.models) == len(theirs.models) == 2
    for a, b in zip(ours.tables + ours.models, theirs.tables + theirs.models, strict=True):
        assert all(map(np.array_equal, a, b))


def test_only_what_is_stale_is_rebuilt(build, folder, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("clir"), "propagate", True)
    caplog.set_level(logging.INFO, "clir")

    def work(keys, **options):
        caplog.clear()
        build(MEDICAL + keys, **options)
        return {word for word in ("Aligning", "Tuning") if word in caplog.text}

    assert work(TUNING) == {"Aligning", "Tuning"}
    assert work("# a comment\n" + TUNING) == set()
    changed = TUNING + 'tuning.metric = "bleu"\nterminology.glossary = "general.tsv"'
    assert work(changed) == {"Tuning"}
    work(changed, name="fresh")
    manifests = [(folder / name / "manifest.json").read_text() for name in ("system", "fresh")]
    assert manifests[0] == manifests[1]
    assert work(changed, files={"dev.tsv": "Fieber\tfever\n"}) == {"Tuning"}
    assert work(changed, files={"medical.tsv": "Fieber\tfever\n"}) == {"Aligning", "Tuning"}


@pytest.mark.parametrize(
    ("how", "tables", "models"), [("concatenate", 1, 1), ("log-linear", 2, 2), ("linear", 1, 1)]
)
def test_ways_to_combine(build, how, tables, models):
    keys = f'tables.combine = "{how}"\nlanguage_models.combine = "{how}"\n'
    system = build(BOTH + keys + 'monolingual = "docs.jsonl"\n' + TUNING)
    assert (len(system.tables), len(system.models)) == (tables, models)
    assert "beach" in best(system, "Strand") and "fever" in best(system, "Fieber")


def test_interpolation_follows_the_development_set(build):
    keys = BOTH + 'tables.combine = "linear"\nlanguage_models.combine = "linear"\n'
    medical, general = (build(keys + f'fit_to = "{f}.tsv"') for f in ("dev", "general"))
    assert (best(medical, "Krebs"), best(general, "Krebs")) == ("cancer", "crab")
    assert medical.facts["model_weights"][0] > 0.5 > general.facts["model_weights"][0]


@pytest.mark.parametrize("method", ["moore-lewis", "bilingual", "retrieval"])
def test_selection_finds_what_is_like_the_sample(build, method):
    sample = "Der Krebs am Strand\tthe crab on the beach\nKrebs im Meer\ta crab in the sea\n" * 2
    keys = f'[selection]\nmethod = "{method}"\nsample_pairs = "like.tsv"\n'
    keys += 'share = 0.08\nrest = "drop"'
    system = build(BOTH + keys, {"like.tsv": sample})
    assert system.facts["pairs"] <= 25
    assert has(system, "crab") and not has(system, "fever")


def test_the_khresmoi_setup_throws_nothing_away(build):
    keys = """
    monolingual = "docs.jsonl"
    selection = { sample_pairs = "dev.tsv", share = 0.5 }
    tables.combine = "linear"
    language_models.combine = "linear"
    """
    system = build(BOTH + keys + TUNING)
    assert system.facts["pairs"] == build(BOTH).facts["pairs"]
    assert len(system.facts["table_weights"]) >= 3
    assert len(system.facts["model_weights"]) == len(system.facts["table_weights"]) + 2


def test_language_model_text_is_retrieved_for_translated_queries(build):
    build(BOTH, name="plain")
    keys = """
    monolingual = "docs.jsonl"
    [selection]
    method = "retrieval"
    sample = "queries.txt"
    translator = "plain.toml"
    of = "monolingual"
    """
    _, selected, rest = build(BOTH + keys, {"queries.txt": "Fieber\n"}).models
    assert 1 < len(selected.states) < len(rest.states) / 5


def test_a_retrieved_tuning_set_is_kept_out_of_training(build):
    system = build(BOTH + 'tuning.like = "queries.txt"', {"queries.txt": "Scheren\n"})
    assert system.facts["held_out"] == [["der krebs hat scheren .", ["the crab has claws ."]]]
    assert not has(system, "claws") and "query" in system.weights


def test_reverse_translation_adds_synthetic_pairs(build):
    backward = build(MEDICAL, name="back", head=REVERSE)
    assert best(backward, "fever") == "fieber"
    keys = 'parallel = "general.tsv"\nsynthetic = { text = "text.txt", translator = "back.toml" }'
    system = build(keys, {"text.txt": "Fever\nThe fever is high. Cough and fever.\n"})
    assert system.facts["pairs"] == 43 and best(system, "Fieber") == "fever"


def test_pruning_shrinks_the_table_and_loses_no_word(build):
    whole, pruned = build(MEDICAL), build(MEDICAL + "tables.least_probability = 0.4")
    assert len(pruned.tables[0].scores) < len(whole.tables[0].scores)
    assert np.array_equal(pruned.tables[0].node_word, whole.tables[0].node_word)


def test_dictionaries_and_umls_rows_are_training_data(build):
    row = "C1|{}|P|L1|PF|S1|Y|A1||||MSH|MH|D1|{}|0|N||\n"
    umls = (
        row.format("GER", "Gürtelrose") + row.format("ENG", "Shingles") + row.format("FRE", "Zona")
    )
    keys = MEDICAL + 'dictionaries = ["MRCONSO.RRF", "terms.tsv"]\ndictionary_repeats = 2'
    system = build(keys, {"MRCONSO.RRF": umls, "terms.tsv": "Ziegenpeter\tmumps\n"})
    assert [best(system, word) for word in ("Gürtelrose", "Ziegenpeter")] == ["shingles", "mumps"]
    assert system.facts["pairs"] == build(MEDICAL).facts["pairs"] + 4


def test_a_system_of_stems_reads_unseen_forms_and_copies_whole_words(build):
    keys = 'parallel = "general.tsv"\n'
    assert best(build(keys), "Stränden") == "stränden"
    system = build(keys + 'stems = true\ntables.combine = "linear"\nfit_to = "dev.tsv"')
    assert [best(system, word) for word in ("Stränden", "Zeitungen")] == ["beach", "zeitungen"]


def test_recovery_can_be_limited(build):
    def found(keys):
        translation = translator_of(build(MEDICAL + keys)).translate("Nierensteine", 20)
        return " ".join(hypothesis.text for hypothesis in translation.hypotheses)

    assert found("recovery = []") == found('recovery = ["accents"]') == "nierensteine"
    assert "kidney" in found('recovery = ["compound", "stem"]')


def test_a_tuning_pass_starts_from_the_one_before(build, monkeypatch):
    seen = []

    def tune(translator, sources, objective, seed):
        seen.append((type(objective).__name__, len(sources), translator.given_weights))
        return {"LM0": [len(seen)]}

    monkeypatch.setattr("clir.translate.mert.tune", tune)
    first = MEDICAL + 'sentence_tuning = { pairs = "general.tsv", size = 8 }\n[[tuning]]' + TOPICS
    second = '[[tuning]]\nmetric = "nDCG@10"\nindex = "index.toml"' + TOPICS
    weights = {name: each["LM0"] for name, each in build(first + second).weights.items()}
    assert weights == {"query": [1], "retrieval": [2], "sentence": [3]}
    assert seen == [("Per", 16, {}), ("RetrievalObjective", 16, {"LM0": [1]}), ("Bleu", 8, {})]


def test_files_can_be_excluded(build, folder):
    (folder / "all").mkdir()
    for name in ("medical.tsv", "general.tsv"):
        (folder / name).rename(folder / "all" / name)
    system = build('parallel = "all"\nexclude = "gen*"')
    assert has(system, "fever") and not has(system, "claws")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('tables.combine = "linear"', "needs fit_to or a tuning set"),
        ('tables.combine = "mixed"', "tables.combine: input should be"),
        ('selection.sample = "docs.jsonl"', "selection has no effect"),
        ('selection = { method = "bilingual", sample = "docs.jsonl" }', "needs sample_pairs"),
        ('tuning.metric = "per"', "exactly one of"),
        (TUNING + 'tuning.metric = "P@10"', "retrieval measure with topics and index"),
        ('tuning.pairs = "empty.txt"', "empty.txt: .*pairs"),
        ('monolingual = "empty.txt"', "empty.txt: .*no text"),
        ('synthetic = { text = "docs.jsonl", translator = "system.toml" }', "needs its own"),
    ],
)
def test_a_faulty_recipe_builds_nothing(build, folder, keys, message):
    with pytest.raises(InputError, match=message):
        build(MEDICAL + keys, {"empty.txt": ""})
    assert not (folder / "system").exists()
