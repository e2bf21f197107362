from pathlib import Path
from urllib.parse import quote

import httpx
import pytest

from benchmarks.traffic import running_server
from clir import Searcher
from clir.formats.topics import read_topics

TOPICS = Path(__file__).parents[2] / "topics"


def search(client, q, **parameters):
    response = client.get("/search", params={"q": q, **parameters})
    assert response.status_code == 200, response.text
    return response.json()


def ranking(answer):
    return [(hit["id"], hit["score"]) for hit in answer["hits"]]


def marked(hit, text="snippet", spans="highlights"):
    return [hit[text][start:end] for start, end in hit[spans]]


@pytest.mark.parametrize("language", ["cs", "de", "fr", "en"])
def test_results_are_the_librarys(client, demo, index, language):
    translator = None if language == "en" else demo.translator(language)
    searcher = Searcher.open(index, translator, demo.reranker)
    for text in read_topics(TOPICS / f"sample.test.{language}.tsv").values():
        expected, answer = searcher.search(text), search(client, text, lang=language)
        assert ranking(answer) == expected.hits
        assert answer["translation"] == expected.rewrite.translation
        assert answer["untranslated"] == list(expected.rewrite.untranslated)
        predicted = {c.hypothesis.text: c.predicted for c in expected.rewrite.candidates}
        assert {a["text"]: a["predicted_p10"] for a in answer["alternatives"]} == predicted


def test_pages_are_slices_of_one_ranking(client):
    whole = search(client, "llama", lang="en", k=100)
    pages = [search(client, "llama", lang="en", offset=offset) for offset in (0, 10, 20, 1000)]
    assert [hit for page in pages for hit in ranking(page)] == ranking(whole)
    assert [page["more"] for page in pages] == [True, True, False, False]


def test_a_forced_translation_is_searched_for_and_the_alternatives_stay(client):
    own = search(client, "Krebs", lang="de")
    forced = search(client, "Krebs", lang="de", translation="okapi")
    assert (forced["translation"], forced["hits"][0]["id"]) == ("okapi", "<i>markup</i>")
    assert forced["alternatives"] == own["alternatives"]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Schmerzen in der Brust", "de"),
        ("Schlafstörungen", "de"),
        ("bolest zaludku", "cs"),
        ("douleur AND fièvre NOT toux", "fr"),
        ("KIDNEY STONES", "en"),
        ("42", "en"),
    ],
)
def test_the_language_is_detected(client, text, language):
    answer = search(client, text)
    assert (answer["language"], answer["detected"]) == (language, True)


def test_a_given_language_wins(client):
    answer = search(client, "kidney stones", lang="DE-at")
    assert (answer["language"], answer["detected"]) == ("de", False)


def test_highlights_count_code_points(client):
    hit = search(client, "zebra", lang="en")["hits"][0]
    assert {"zebra", "zebras"} <= set(marked(hit))
    assert [7, 12] in hit["highlights"]
    assert "Zebra" in marked(hit, "title", "title_highlights")


def test_titles_and_snippets_come_back_translated(client):
    plain = search(client, "Blutdruck", lang="de")
    answer = search(client, "Blutdruck", lang="de", translate=True)
    assert (plain["results_language"], answer["results_language"]) == ("en", "de")
    assert ranking(answer) == ranking(plain)
    for hit, english in zip(answer["hits"], plain["hits"], strict=True):
        assert hit["original"].items() <= english.items()
    assert "blutdruck" in [word.lower() for hit in answer["hits"] for word in marked(hit)]
    assert search(client, "toux", lang="fr", translate=True)["results_language"] == "en"


@pytest.mark.parametrize("text", ["", " ", "der die", "NOT", "AND OR", "\0", "[<|>] ?", "xqzjw"])
def test_a_query_with_nothing_to_find_has_no_hits(client, text):
    assert search(client, text, lang="de")["hits"] == []


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"lang": "xx"}, "'xx' is not one of en, cs, de, fr"),
        ({"k": 101}, "k: "),
        ({"offset": 1001}, "offset: "),
        ({"q": "x" * 10_001}, "q: "),
        ({"translation": "llama", "lang": "de", "k": 21, "translate": True}, "at most 20"),
    ],
)
def test_a_bad_parameter_is_named(client, parameters, cause):
    response = client.get("/search", params={"q": "Krebs"} | parameters)
    assert response.status_code == 422
    assert cause in response.json()["detail"]


def test_any_id_finds_its_document(client):
    found = client.get(f"/documents/{quote('a#2/b?c=%41', safe='')}").json()
    assert (found["id"], found["text"]) == ("a#2/b?c=%41", "𠮷😀 The zebra 😀 has zebras.")
    assert client.get("/documents/absent").status_code == 404


def test_rewrite_gives_the_librarys_query_and_words_for_opensearch(client, demo, index):
    text = "Allergie NOT Husten"
    query = Searcher.open(index, demo.translator("de"), demo.reranker).rewrite(text).query
    answer = client.get("/rewrite", params={"q": text, "lang": "de", "field": ["a", "b"]}).json()
    assert answer["query"]["terms"] == query.terms
    assert answer["query"]["clauses"] == [{"required": [["allergi"]], "excluded": [[["cough"]]]}]
    heaviest = answer["opensearch"]["query"]["bool"]["should"][0]["multi_match"]
    assert (heaviest["query"], heaviest["fields"]) == ("allergy", ["a", "b"])


def test_languages(client):
    answer = client.get("/languages").json()
    translated = {each["code"]: each["translated_results"] for each in answer["languages"]}
    assert translated == {"en": False, "cs": False, "de": True, "fr": False}
    assert len(answer["pairs"]) == 4


def test_a_query_in_another_encoding_is_refused(client):
    response = client.get(f"/search?q={quote('bolest žaludku', encoding='cp1250')}")
    assert (response.status_code, "UTF-8" in response.json()["detail"]) == (422, True)


def test_with_operators_the_first_alternative_is_the_one_that_filters(client):
    answer = search(client, "Hautkrebs AND Sonne", lang="de")
    assert answer["translation"] == answer["alternatives"][0]["text"] == "skin cancer AND sun"
    assert answer["hits"]


def test_beside_a_translator_english_queries_get_the_default_strategy(demo):
    models = "--index", demo.index, "--translator", demo.translator("de")
    with running_server(*models, "--workers", 1) as server:
        reply = httpx.get(f"{server.url}/search?q=chest pain&lang=en", trust_env=False).json()
    expected = Searcher.open(demo.index, strategy="default").search("chest pain").hits
    assert [hit["score"] for hit in reply["hits"]] == pytest.approx([h.score for h in expected])
