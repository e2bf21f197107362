import io
import json
import re

import pytest

from clir import Searcher, build_index
from clir.errors import InputError
from clir.experiment.run import run_experiment
from clir.formats.parallel import read_parallel
from clir.runtime.threads import thread_map
from clir.translate.open import open_translator

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("models")]

T5 = "hf:google-t5/t5-small:en-de"
KNOWN_ITEMS = 50


@pytest.fixture(scope="module")
def t5(models):
    return open_translator(T5)


def test_hypotheses_are_distinct_tokenised_and_in_order(t5):
    translation = t5.translate("The house is wonderful.", 5)
    texts = [hypothesis.text for hypothesis in translation.hypotheses]
    scores = [hypothesis.score for hypothesis in translation.hypotheses]
    assert texts[0] == "das haus ist wunderbar ."
    assert 1 < len(set(texts)) == len(texts) <= 5
    assert scores == sorted(scores, reverse=True)
    assert (t5.source_language, t5.target_language) == ("en", "de")


def test_the_best_score_is_the_models_log_probability(t5):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("google-t5/t5-small")
    pair = tokenizer(
        "translate English to German: The house is wonderful.",
        text_target="Das Haus ist wunderbar.",
        return_tensors="pt",
    )
    loss = AutoModelForSeq2SeqLM.from_pretrained("google-t5/t5-small")(**pair).loss.item()
    best = t5.translate("The house is wonderful.").hypotheses[0]
    assert best.score == pytest.approx(-loss * pair["labels"].shape[1], abs=1e-3)


def test_operators_survive(t5):
    for hypothesis in t5.translate("children AND water NOT the house", 4).hypotheses:
        assert re.fullmatch(r"[^A-Z]+ AND [^A-Z]+ NOT [^A-Z]+", hypothesis.text)
    assert t5.translate(" ").hypotheses[0].text == ""
    with pytest.raises(InputError, match="subwords; the limit is"):
        t5.translate("fever " * 1000)


def test_threads_change_nothing(t5):
    def scored(text):
        return [hypothesis[:2] for hypothesis in t5.translate(text, 3).hypotheses]

    texts = ["high blood pressure", "a cough", "pain in the chest", "children"]
    assert list(thread_map(scored, texts)) == list(map(scored, texts))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("hf:google-t5/t5-small", "it has en-de, en-fr, en-ro"),
        ("hf:google-t5/t5-small:de-en", "it has en-de"),
        ("hf:sentence-transformers/all-MiniLM-L6-v2", "not a sequence-to-sequence model"),
        ("hf:./no/such/folder", "neither a folder nor"),
    ],
)
def test_an_unfit_model_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        open_translator(name)


def test_a_models_own_code_is_never_run(tmp_path):
    ran = tmp_path / "ran"
    (tmp_path / "custom.py").write_text(f"open({str(ran)!r}, 'w').close()")
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="custom code"):
        open_translator(tmp_path)
    assert not ran.exists()


def marian(folder, target, tokens=()):
    """A folder with OPUS-MT's architecture and tokenizer, and random weights."""
    import sentencepiece
    import torch
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    pieces, text = io.BytesIO(), iter(["das fieber", "the fever"])
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=text, model_writer=pieces, model_type="char", minloglevel=2
    )
    folder.mkdir()
    (folder / "pieces.spm").write_bytes(pieces.getvalue())
    words = ["</s>", "<unk>", *"▁dasfiebrthv", *tokens, "<pad>"]
    (folder / "words.json").write_text(json.dumps({word: id for id, word in enumerate(words)}))
    files = [str(folder / name) for name in ("pieces.spm", "pieces.spm", "words.json")]
    MarianTokenizer(*files, source_lang="de", target_lang=target).save_pretrained(folder)
    sizes = {f"{side}coder_{key}": 2 for side in ("en", "de") for key in ("layers", "ffn_dim")}
    pad = dict.fromkeys(("pad_token_id", "decoder_start_token_id"), len(words) - 1)
    torch.manual_seed(0)
    config = MarianConfig(vocab_size=len(words), d_model=32, **sizes, **pad)
    MarianMTModel(config).save_pretrained(folder)
    return folder


def test_an_opus_mt_folder_states_its_languages(tmp_path):
    translator = open_translator(marian(tmp_path / "one", "en"))
    assert (translator.source_language, translator.target_language) == ("de", "en")
    assert " OR " in translator.translate("das Fieber OR Fieber", 3).hypotheses[0].text
    with pytest.raises(InputError, match="it has de-en"):
        open_translator(f"hf:{tmp_path / 'one'}:fr-en")
    several = marian(tmp_path / "several", "gmq", [">>dan<<", ">>swe<<"])
    with pytest.raises(InputError, match="it has de-da, de-sv"):
        open_translator(several)
    assert open_translator(f"hf:{several}:de-sv").target_language == "sv"


def german_index(sentences, folder):
    lines = [json.dumps({"id": str(id), "text": text}) + "\n" for id, text in enumerate(sentences)]
    (folder / "german.jsonl").write_text("".join(lines))
    build_index([folder / "german.jsonl"], folder / "german", language="de")
    return folder / "german"


def test_known_items_in_german(t5, data, tmp_path):
    pairs = list(read_parallel(data / "tuning/de/sentences.test.tsv", "de", "en"))
    plain = Searcher.open(german_index([german for german, _ in pairs], tmp_path))
    short = [(str(id), text) for id, (_, text) in enumerate(pairs) if len(text.split()) <= 12]
    topics = dict(short[:KNOWN_ITEMS])

    def found_first(searcher):
        return sum(list(hits) == [id] for id, hits in searcher.run(topics, 1).items())

    translated = found_first(Searcher(plain.retriever, t5, strategy="first-best", nbest=1))
    print(f"{len(pairs)} documents, {len(topics)} topics: {translated}, {found_first(plain)}")
    assert translated > 0.75 * len(topics)
    assert translated > 1.5 * found_first(plain)


def test_a_reranker_is_trained_on_the_pool_of_smt_and_t5(workspace):
    pairs = list(read_parallel("translate/sample.de-en.tsv", "de", "en"))
    german_index([german for german, _ in pairs], workspace)
    for name, ids in (("train", range(0, 24, 2)), ("test", range(1, 9, 2))):
        (workspace / f"{name}.tsv").write_text("".join(f"{i}\t{pairs[i][1]}\n" for i in ids))
        (workspace / f"{name}.txt").write_text("".join(f"{i} 0 {i} 1\n" for i in ids))
    (workspace / "smt.toml").write_text(
        'kind = "translator"\nsource = "en"\ntarget = "de"\nreverse = true\n'
        'parallel = "translate/sample.de-en.tsv"'
    )
    shared = f'index = "german"\ntranslators.en = "smt.toml + {T5}"\n'
    (workspace / "pooled.toml").write_text(
        f'kind = "reranker"\n{shared}nbest = 6\nmodel = "linear"\n'
        'topics = [{ qrels = "train.txt", files.en = "train.tsv" }]'
    )
    (workspace / "both.toml").write_text(
        f'kind = "experiment"\n{shared}reranker = "pooled.toml"\nmeasures = ["RR"]\n'
        'systems = [{ name = "rerank", strategy = "rerank", nbest = 6 }]\n'
        'topics = { qrels = "test.txt", files.en = "test.tsv" }'
    )
    assert run_experiment("both.toml").mean("rerank", "RR") > 0.8
    features = json.loads((workspace / "pooled/manifest.json").read_text())["facts"]["features"]
    assert {"smt:LM0", "smt:Pooled0_0", "smt:Pooled1_1"} <= set(features["hypothesis"])
