import json
from itertools import islice

from hypothesis import given
from hypothesis import strategies as st

from clir.formats.documents import read_documents
from clir.index.build import build_index
from clir.index.reader import Index
from clir.server.matches import Matcher
from clir.server.snippets import LENGTH, make_snippet
from clir.text.analyzer import Analyzer

ANALYZER = Analyzer("en")
MATCHER = Matcher(ANALYZER, ["dying", "died", "kidneys", "therapy"])
FILLER = "Nothing of note is said here. "
PIECES = ["kidney", "Kidneys,", "stones.", "A", "vitamin", "Ménière’s", "😀", "x" * 300, "Of"]
PIECES += ["dying", "(Therapy)", "2.5", "don't", "İ", "ﬁt", "a"]


def marked(passage):
    return [passage.text[start:end] for start, end in passage.highlights]


def test_the_passage_with_most_distinct_terms_wins_and_starts_at_a_sentence():
    text = f"Kidney, kidney, kidney. {FILLER * 20}Some stones form in the kidney. {FILLER * 20}"
    passage = make_snippet(MATCHER, text, {"kidney": 1.0, "stone": 1.0})
    assert marked(passage) == ["stones", "kidney"]
    assert passage.text.startswith("… Nothing")
    assert passage.text.endswith(" …")


def test_a_match_deep_in_a_long_document_is_found():
    passage = make_snippet(MATCHER, f"{FILLER * 3000}A kidney. {FILLER * 9}", {"kidney": 1.0})
    assert marked(passage) == ["kidney"]


def test_the_letter_a_is_highlighted_but_not_the_article():
    passage = make_snippet(MATCHER, "A lack of vitamin A is a risk.", {"a": 1.0})
    assert passage.highlights == [(18, 19)]


@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", "  ", "\n", "-"]))))
def test_highlights_are_the_analyzers_matches(pieces):
    text = "".join(word + gap for word, gap in pieces)
    weights = {"kidney": 1.0, "stone": 2.0, "menier": 0.5, "die": 0.1, "therapi": 0.1}
    weights |= dict.fromkeys(["2.5", "don't", "fit"], 0.1)
    tokens = [t for t in ANALYZER.tokens(text) if t.term in weights]
    assert MATCHER.find(text, weights) == tokens
    passage = make_snippet(MATCHER, text, weights)
    assert len(passage.text) <= LENGTH + 4
    assert passage.text.removeprefix("… ").removesuffix(" …") in text
    assert bool(passage.highlights) == bool(tokens)
    assert set(marked(passage)) <= {text[start:end] for start, end, _ in tokens}


def test_every_term_of_real_abstracts_is_found(data, tmp_path):
    records = list(islice(read_documents([data / "nfcorpus" / "docs.jsonl.gz"]), 100))
    lines = (json.dumps({"id": record.id, "text": record.text}) for record in records)
    (tmp_path / "some.jsonl").write_text("\n".join(lines))
    build_index([tmp_path / "some.jsonl"], tmp_path / "index")
    matcher = Matcher(ANALYZER, Index.open(tmp_path / "index").words()[0])
    for record in records:
        tokens = ANALYZER.tokens(record.text)
        for term in {token.term for token in tokens}:
            assert matcher.find(record.text, {term}) == [t for t in tokens if t.term == term]
