"""Building and updating, against the analyzer and against a fresh build."""

from collections import Counter

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from clir.errors import ArtefactError, InputError
from clir.formats.documents import read_documents
from clir.index import build, layout
from clir.index.reader import Index
from clir.index.update import update_index
from clir.text.analyzer import Analyzer
from tests.index.oracle import contents, hits, terms

pytestmark = pytest.mark.usefixtures("small_parts")

PIECES = ["a", "A", "vitamin", "flu", "Flus", "the", "é", "'s", "2.5", "\x00", "ÿ", "apo(a)", "ﷺ"]
GLUE = [" ", " ", " ", "", ", ", "-", "\n", "\u00a0", "\u2028", "\x1f"]
pieces = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(GLUE)).map("".join))
text = pieces.map("".join) | st.text(max_size=20)
ids = st.text("ab7é", min_size=1, max_size=2)
collections = st.dictionaries(ids, st.tuples(text, text), min_size=1, max_size=20)


@given(collections)
@example({"a": ("vitamin", "a cure"), "b": ("vitamin a", "flu " * 700), "7": ("", "")})
def test_an_index_holds_what_the_analyzer_says(write, indexed, documents):
    records = sorted(read_documents([write(documents)]))
    vectors = {r.id: Counter(terms(r.title) + terms(r.text)) for r in records}
    chunks = [chunk for record in records for chunk in f"{record.title} {record.text}".split()]
    found = contents(indexed(documents))
    assert found["documents"] == [record[:3] for record in records]
    assert found["vectors"] == vectors
    assert found["df"] == Counter(term for vector in vectors.values() for term in vector)
    assert found["cf"] == sum(vectors.values(), Counter())
    assert found["words"] == Counter(word for chunk in chunks for word in Analyzer().words(chunk))
    assert list(found["words"]) == sorted(found["words"])


@settings(max_examples=25)
@given(collections, st.lists(st.tuples(collections, st.sets(ids)), min_size=1, max_size=2))
def test_updates_equal_a_fresh_build(write, indexed, documents, changes):
    path = indexed(documents).artefact.path
    for added, unwanted in changes:
        deleted = unwanted & documents.keys()
        update_index([write(added)], path, replace=True, delete=deleted)
        documents = {name: documents[name] for name in documents.keys() - deleted} | added
    assert contents(Index.open(path)) == contents(indexed(documents))


def test_appending_analyses_only_the_new(write, indexed, monkeypatch):
    path = indexed({"1": "influenza"}).artefact.path
    asked, find = [], Analyzer.spellings
    monkeypatch.setattr(Analyzer, "spellings", lambda self, c: asked.append(c) or find(self, c))
    update_index([write({"2": "measles"})], path)
    assert asked == ["measles\n"]


def test_deleting_everything_leaves_no_trace(write, indexed):
    before = indexed({"1": "confidential"})
    path = before.artefact.path
    update_index([], path, delete=["1"])
    index = Index.open(path)
    assert (index.document_count, index.document("1"), index.words()[0]) == (0, None, [])
    assert hits(index, "confidential") == []
    assert not any(b"confid" in file.read_bytes() for file in path.glob("data-*/*"))
    assert hits(before, "confidential")[0][0] == "1"
    update_index([write({"1": "public"})], path)
    assert hits(Index.open(path), "public")[0][0] == "1"


def test_a_refused_update_changes_nothing(write, indexed):
    index = indexed({"1": "flu"})
    path = index.artefact.path
    with pytest.raises(InputError, match=r"jsonl:2: .*'1'.*--replace"):
        update_index([write({"2": "cold", "1": "measles"})], path)
    with pytest.raises(InputError, match="no document '9'"):
        update_index([], path, delete=["1", "9"])
    with pytest.raises(InputError, match="'en', not 'de'"):
        update_index([write({"2": "Grippe"})], path, language="de")
    assert contents(Index.open(path)) == contents(index)


def test_absent_terms_and_documents(indexed):
    index = indexed({"1": "flu flu"})
    numbers = index.term_numbers(["flu", "zebra", "", "a", "\ud800"])
    assert numbers.tolist() == [0, -1, -1, -1, -1]
    assert index.document_frequencies(numbers[:2]).tolist() == [1, 0]
    assert index.collection_frequencies(numbers[:2]).tolist() == [2, 0]
    assert index.document("01") is None


def test_a_frequency_stops_at_its_limit(indexed):
    found = contents(indexed({"1": "flu " * 70_000}))
    assert found["cf"] == found["vectors"]["1"] == {"flu": layout.MAX_FREQUENCY}


@pytest.mark.parametrize("name", ["two words", "no\u00a0break", "two\nlines"])
def test_an_id_with_white_space_is_refused(indexed, name):
    with pytest.raises(InputError, match=r"jsonl:2: .*white space"):
        indexed({"1": "cold", name: "flu"})


def test_one_path_or_id_needs_no_list(write, tmp_path):
    build.build_index(str(write({"1": "x", "2": "y", "12": "z"})), tmp_path)
    update_index(write({"3": "w"}), tmp_path, delete="12")
    assert list(contents(Index.open(tmp_path))["vectors"]) == ["1", "2", "3"]


def test_a_repeated_id_names_both_places(write, tmp_path):
    first, second = write({"1": "x", "2": "y"}), write({"3": "x", "4": "y", "2": "z"})
    with pytest.raises(InputError, match=f"{second}:3: .*'2'.*{first}:2"):
        build.build_index([first, second], tmp_path / "index")
    assert not (tmp_path / "index").exists()


def test_threads_do_not_change_a_byte(write, tmp_path, monkeypatch):
    path = write({str(n): f"w{n % 7} w{n % 31} w{n}" for n in range(300)})
    for threads in "14":
        monkeypatch.setenv("CLIR_THREADS", threads)
        build.build_index([path], tmp_path / threads)
    one, four = ((tmp_path / threads / "manifest.json").read_bytes() for threads in "14")
    assert one == four


def test_staleness(write, tmp_path):
    path, other = write({"1": "flu"}), write({"2": "cold"})
    assert not build.index_is_current([path], tmp_path)
    build.build_index([path], tmp_path)
    assert build.index_is_current([path], tmp_path)
    assert not build.index_is_current([path], tmp_path, language="de")
    assert not build.index_is_current([other], tmp_path)
    update_index([other], tmp_path)
    assert not any(build.index_is_current(ps, tmp_path) for ps in ([path], [other], [path, other]))


def test_another_stemmer_is_refused(indexed, monkeypatch):
    path = indexed({"1": "flu"}).artefact.path
    monkeypatch.setattr(layout, "SNOWBALL", "99.0")
    with pytest.raises(ArtefactError, match=r"Snowball .* 99\.0 is installed"):
        Index.open(path)
