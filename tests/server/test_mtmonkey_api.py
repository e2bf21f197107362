import re

import pytest

SENTENCE = "Der Arzt misst den Blutdruck."
TASK = {"action": "translate", "sourceLang": "de", "targetLang": "en", "text": SENTENCE}


def translate(client, **fields):
    response = client.post("/translate", json=TASK | fields)
    assert response.status_code == 200
    return response.json()


def best(answer):
    return [sentence["translated"][0]["text"] for sentence in answer["translation"]]


def test_the_plain_reply(client):
    answer = translate(client, systemId="", userId="u", docType="d", profileType="p")
    assert (answer["errorCode"], answer["errorMessage"]) == (0, "OK")
    assert re.fullmatch("[0-9a-f]{32}", answer["translationId"])
    assert re.fullmatch(r"[\d.]+s [\d.]+s", f"{answer['timeWork']} {answer['timeWait']}")
    assert best(answer) == ["The doctor measures the blood pressure."]
    [sentence] = answer["translation"]
    assert (sentence.keys(), sentence["src"]) == ({"src", "translated"}, SENTENCE)
    assert [variant.keys() for variant in sentence["translated"]] == [{"text", "score", "rank"}]


def test_get_and_a_trailing_slash_give_the_same(client):
    expected = translate(client, nBestSize=3, alignmentInfo=True)["translation"]
    fields = TASK | {"nBestSize": 3, "alignmentInfo": "Y"}
    assert client.post("/translate/", json=fields).json()["translation"] == expected
    del fields["action"]
    assert client.get("/translate", params=fields).json()["translation"] == expected


def test_sentences_are_split_unless_declined(client):
    text = f"{SENTENCE} Die Spannung ist niedrig."
    sentences = translate(client, text=text)["translation"]
    assert [s["src-tokenized"] for s in sentences] == [
        "der arzt misst den blutdruck .",
        "die spannung ist niedrig .",
    ]
    assert len(translate(client, text=text, segment="no")["translation"]) == 1
    assert translate(client, text="")["translation"] == []


@pytest.mark.parametrize(
    ("value", "ending"), [(False, " ."), ("F", " ."), (0, " ."), ("1", "e."), ("maybe", "e.")]
)
def test_booleans_are_lenient(client, value, ending):
    assert best(translate(client, detokenize=value))[0].endswith(ending)


def test_tokenised_input_is_left_as_it_is(client):
    [sentence] = translate(client, text="Blutdruck, akut", tokenize=0, alignmentInfo=1)[
        "translation"
    ]
    assert sentence["src-tokenized"] == "blutdruck, akut"


def test_variants_are_distinct_ranked_capped_and_aligned(client):
    text = "Die Spannung und der Druck in der Brust sind zu hoch."
    [sentence] = translate(client, text=text, nBestSize=99, alignmentInfo=True)["translation"]
    variants = sentence["translated"]
    assert [variant["rank"] for variant in variants] == list(range(10))
    assert len({variant["text"] for variant in variants}) == 10
    assert variants == sorted(variants, key=lambda variant: -variant["score"])
    for variant in variants:
        for side, tokens in (("src", sentence["src-tokenized"]), ("tgt", variant["tokenized"])):
            spans = [(s[f"{side}-start"], s[f"{side}-end"]) for s in variant["alignment-raw"]]
            covered = [place for start, end in spans for place in range(start, end + 1)]
            assert sorted(covered) == list(range(len(tokens.split())))


def test_system_id_chooses_the_weights(client):
    task = {"sourceLang": "en", "targetLang": "de", "text": "The doctor measures the pressure."}
    default, sentence, query = (
        translate(client, systemId=name, **task)["translation"]
        for name in ("", "sentence", "query")
    )
    assert default == sentence != query


@pytest.mark.parametrize(
    ("fields", "code", "message"),
    [
        ({"sourceLang": "xx"}, 3, "Language pair not supported: xx-en"),
        ({"systemId": "x"}, 3, "Invalid systemId 'x' for de-en. Available: 'query', 'sentence'."),
        ({"text": None}, 5, "text"),
        ({"action": "sing"}, 5, "action"),
        ({"nBestSize": "many"}, 5, "nBestSize"),
        ({"segment": []}, 5, "segment"),
        ({"text": "Ja. " * 5001}, 5, "at most 20000"),
        ({"text": "x" * 10_001}, 5, "limit"),
    ],
)
def test_service_errors_have_status_200(client, fields, code, message):
    answer = translate(client, **fields)
    assert (answer.keys(), answer["errorCode"]) == ({"errorCode", "errorMessage"}, code)
    assert message in answer["errorMessage"]


def test_one_failed_sentence_leaves_the_others(client):
    answer = translate(client, text=f"{SENTENCE}\n{'x' * 10_001}")
    assert answer["errorCode"] == 99
    assert [len(s["translated"]) for s in answer["translation"]] == [1, 0]
    assert answer["translation"][1]["errorCode"] == 5


@pytest.mark.parametrize("body", [b"", b"{}", b"[1]", b"text", b'{"text": "\xff"}', b"[" * 9999])
def test_a_body_that_is_no_task_gets_status_400(client, body):
    assert client.post("/translate", content=body).status_code == 400


def test_long_requests_are_refused(client):
    assert client.get("/translate", params=TASK | {"text": "x" * 10_000}).status_code == 414
    assert client.post("/translate", content=b" " * 300_000).status_code == 413
    assert client.post("/translate", content=iter([b" " * 100_000] * 3)).status_code == 413
