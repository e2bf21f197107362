import json
import threading
from pathlib import Path

import pytest

from clir.errors import InputError, ServiceError
from clir.recipes.reranker import ensure_reranker
from clir.search.searcher import Searcher
from clir.translate.open import open_translator

ROOT = Path(__file__).parents[2]


def scored(translation):
    return [(hypothesis.text, hypothesis.score) for hypothesis in translation.hypotheses]


def test_our_own_service_gives_what_the_local_translator_does(server, demo):
    remote = open_translator(f"{server.url}/translate?sourceLang=de&targetLang=en&systemId=query")
    local = open_translator(demo.translator("de"))
    theirs, ours = (t.translate("Der Druck in der Brust", 5) for t in (remote, local))
    assert (theirs.source, scored(theirs)) == (ours.source, scored(ours))
    assert theirs.hypotheses[0].alignment.tolist() == ours.hypotheses[0].alignment.tolist()
    assert theirs.hypotheses[0].features == {}
    joined = remote.translate("Fieber NOT Husten").hypotheses[0]
    assert joined.text == "fever NOT cough"
    assert joined.alignment.tolist() == [[n] * 4 for n in range(3)]


def test_operators_are_kept_and_the_stretches_scores_add(monkey):
    replies = {
        "feber": monkey.reply(("Fever", -1), ("fever", -2), ("Heat AND cold", -4)),
        "hosta": monkey.reply(("Crohn&apos;s &bra;cough&ket;", -1), ("hack", -2)),
    }
    monkey.script = lambda task: replies[task["text"]]
    translation = open_translator(monkey.address).translate("feber AND NOT hosta", 20)
    assert translation.source == ("feber", "AND", "NOT", "hosta")
    assert scored(translation) == [
        ("fever AND NOT crohn's [ cough ]", -2),
        ("fever AND NOT hack", -3),
        ("heat and cold AND NOT crohn's [ cough ]", -5),
        ("heat and cold AND NOT hack", -6),
    ]
    assert [(task["nBestSize"], "systemId" in task) for task in monkey.tasks] == [(10, False)] * 2


def test_an_empty_query_is_not_sent(monkey):
    assert scored(open_translator(monkey.address).translate("  ")) == [("", 0)]
    assert not monkey.tasks


def test_passing_failures_are_retried(monkey):
    answers = iter([503, {"errorCode": 2, "errorMessage": "System busy"}, monkey.reply(("a", 0))])
    monkey.script = lambda _: next(answers)
    assert scored(open_translator(monkey.address).translate("b")) == [("a", 0)]


@pytest.mark.parametrize(
    ("answer", "requests", "cause"),
    [
        (502, 2, "HTTP status 502"),
        (401, 1, "HTTP status 401"),
        ({"errorCode": 3, "errorMessage": "No such pair"}, 1, "error 3, 'No such pair'"),
        ({"errorCode": 99, "translation": []}, 1, "error 99"),
        ({"errorCode": 0, "translation": [{"translated": []}]}, 1, "not an MTMonkey"),
        (b"<html>", 1, "not an MTMonkey"),
        pytest.param(b" " * 2**24, 1, "exceeds", id="huge"),
    ],
)
def test_a_failure_is_an_error_without_the_password(monkey, answer, requests, cause):
    monkey.script = lambda _: answer
    address = monkey.address.replace("//", "//user:secret@") + "&attempts=2&key=secret"
    with pytest.raises(ServiceError, match=cause) as raised:
        open_translator(address).translate("feber")
    assert "secret" not in str(raised.value)
    assert len(monkey.tasks) == requests


def test_a_silent_service_times_out(monkey):
    released = threading.Event()
    monkey.script = lambda _: released.wait(30)
    with pytest.raises(ServiceError, match=r"no answer in 0\.1 s \(attempts: 2\)"):
        open_translator(f"{monkey.address}&timeout=0.1&attempts=2").translate("feber")
    released.set()


def test_an_address_must_name_the_languages(monkey):
    with pytest.raises(InputError, match="sourceLang=de"):
        open_translator(monkey.address.partition("?")[0])


def test_a_reranker_trains_on_total_scores(server, demo, tmp_path):
    address = f"{server.url}/translate?sourceLang=de&targetLang=en&systemId=query"
    (tmp_path / "remote.toml").write_text(f"""
        kind = "reranker"
        index = {json.dumps(str(demo.index))}
        translators.de = "{address}"
        [[topics]]
        qrels = {json.dumps(str(ROOT / "qrels" / "sample.train.txt"))}
        files.de = {json.dumps(str(ROOT / "topics" / "sample.train.de.tsv"))}
    """)
    searcher = Searcher.open(demo.index, address, ensure_reranker(tmp_path / "remote.toml"))
    result = searcher.search("Salz und Blutdruck")
    assert "doc02" in [hit.id for hit in result.hits[:3]]
    features = result.rewrite.candidates[0].features
    assert "smt:score" in features
    assert "smt:LM0" not in features
    assert all(0 <= candidate.predicted <= 1 for candidate in result.rewrite.candidates)


def test_runs_and_rerankers_do_not_record_a_password(clir, demo, monkey, tmp_path):
    address = monkey.address.replace("//", "//me:secret@") + "&key=secret"
    topics, qrels = (
        demo.folder / name for name in ("topics/sample.train.en.tsv", "qrels/sample.train.txt")
    )
    clir(
        "search",
        "--index",
        demo.index,
        "--translator",
        address,
        "--topics",
        topics,
        "--out",
        tmp_path / "run",
    )
    (tmp_path / "remote.toml").write_text(
        f"""kind = "reranker"
        index = '{demo.index}'
        translators.sv = '{address}'
        topics = [{{ qrels = '{qrels}', files.sv = '{topics}' }}]"""
    )
    manifest = ensure_reranker(tmp_path / "remote.toml") / "manifest.json"
    for record in (tmp_path / "run.settings.json", manifest):
        assert monkey.address in record.read_text()
        assert "secret" not in record.read_text()
