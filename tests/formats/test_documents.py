import csv
import gzip
import io
import json
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clir.errors import InputError
from clir.formats.documents import read_documents
from clir.formats.html import html_to_text
from clir.formats.monolingual import read_text
from tests.formats.samples import COLD, DOCUMENTS, FLU, page, response, warc_record
from tests.formats.strategies import IDS, PHRASE


def read(*paths, **options):
    return [record[:3] for record in read_documents(paths, **options)]


@pytest.mark.parametrize("name", DOCUMENTS)
def test_each_layout_is_recognised_by_content(write, name):
    path = write(name, DOCUMENTS[name])
    assert read(path) == [FLU, COLD]
    assert read(write("data", gzip.compress(path.read_bytes()))) == [FLU, COLD]
    assert read(write("folder", {f"part/{name}": DOCUMENTS[name]})) == [FLU, COLD]


@given(st.dictionaries(IDS, st.tuples(PHRASE, PHRASE), min_size=1), st.sampled_from(",;\t"))
def test_any_documents_come_back(write, documents, separator):
    rows = [(id, *fields) for id, fields in documents.items()]
    names = ("id", "title", "text")
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([names, *rows])
    lines = "".join(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows)
    sgml = "".join(
        "<DOC><DOCNO>{}</DOCNO><TITLE>{}</TITLE><TEXT>{}</TEXT></DOC>".format(*map(escape, row))
        for row in rows
    )
    for content in (table.getvalue(), lines, sgml):
        assert read(write("documents", content)) == rows


@pytest.mark.parametrize("name", ["beir", "beir.zip", "beir.tgz", "beir.tar"])
def test_a_collection_gives_only_its_corpus(write, name):
    files = {
        "x/corpus.jsonl": DOCUMENTS["beir.jsonl"],
        "x/queries.jsonl": '{"_id": "q1", "text": "flu"}',
        "x/qrels/test.tsv": "query-id\tcorpus-id\tscore\nq1\t007\t1\n",
        "x/README.md": "About",
        "__MACOSX/x/._corpus.jsonl": b"\0\5\x16\7",
    }
    assert read(write(name, files)) == [FLU, COLD]


def test_a_folder_of_pages(write, caplog):
    files = {
        "a b.txt": "Take, daily.\nWith water.",
        "logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        "site.css": "p {}",
        "topics/cs.htm": '<meta charset="windows-1250"><p>žluť'.encode("cp1250"),
        "topics/flu.html.gz": gzip.compress(page("Flu", "Fever").encode()),
    }
    assert read(write("site", files)) == [
        ("a%20b.txt", "", "Take, daily.\nWith water."),
        ("topics/cs.htm", "", "žluť"),
        ("topics/flu.html", "Flu", "Fever"),
    ]
    assert "skipped 2 files" in caplog.text


def test_html_keeps_words_whole_and_apart():
    markup = "<li>H<sub>2</sub>O<li>a&nbsp;b<br>c<td>d<td>e</html><p>after <svg><title>x</svg>"
    assert html_to_text(markup) == ("", "H2O\na b\nc\nd\ne\nafter")


def test_a_bare_angle_bracket_in_sgml_is_text(write):
    path = write("a", "<DOC><DOCNO>1</DOCNO><TEXT>if a<b and p<0.05 & so</TEXT></DOC>")
    assert read(path) == [("1", "", "if a<b and p<0.05 & so")]


def test_warc_takes_a_page_once_and_reads_chunks_and_wet(write):
    chunked = response(
        "http://a/", b"2\r\n<p\r\n4\r\n>one\r\n0\r\n\r\n", headers="Transfer-Encoding: chunked"
    )
    wet = warc_record("conversion", "http://b/", b"a <b> c", "text/plain")
    paths = write("1.warc", chunked + wet), write("2.warc", response("http://a/", b"two"))
    assert read(*paths) == [("http://a/", "", "one"), ("http://b/", "", "a <b> c")]


def test_empty_documents_are_documents(write):
    path = write("a", '{"id": 1, "text": null}\n\n{"id": 2}\n{"id": 3, "title": "T", "url": "u"}')
    assert read(path) == [("1", "", ""), ("2", "", ""), ("3", "T", "")]
    assert read(write("b", "1\t\n2\ttwo\n")) == [("1", "", ""), ("2", "", "two")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"id": "a", "text": ""}\n{"id": "a b", "text": ""}', "bad:2: the id 'a b' holds white"),
        ('{"id": "a", "text": ""}\n{"id": "b", "text": ', "bad:2: is not valid JSON"),
        ('{"id": "a", "text": "é"}'.encode("cp1252"), "bad:1: is not UTF-8.*--encoding"),
        ('{"id": 1.5, "text": ""}', "bad:1: an id must be"),
        ('{"key": "a", "text": ""}', "bad:1: found no id field among 'key, text'"),
        ('{"id": "a", "title": "", "summary": "s"}', "bad:1: found no text field"),
        ("a\tone\nb two\nc\tthree\n", "bad:2: expected an id, a tab and text"),
        ("a one\nb two\n", "bad:1: expected an id, a tab and text"),
        ("a\tone\n\ttwo\n", "bad:2: the document has no id"),
        ('id,text\na,"open\nb,two\n', "bad:2: a quoted cell is not closed"),
        ("id,text,year\na,one, two,1999\n", "bad:2: expected 3 cells"),
        ("Číslo\tObsah\n1\ta\n2\tb\n3\tc\n", "bad:1: .* looks like a header"),
        ("<DOC><DOCNO>1</DOCNO></DOC>\n<DOC>\ncut", "bad:2: <DOC> with no </DOC>"),
        ("<DOC>\n<DOC><DOCNO>2</DOCNO></DOC>", "bad:1: <DOC> with no </DOC>"),
        ("<DOC>text</DOC>", "bad:1: the document has no <DOCNO>"),
        (DOCUMENTS["pubmed.xml"][:-30], "bad:4: cannot be read as XML"),
        (DOCUMENTS["crawl.warc"][:-30], "bad: is damaged or cut short"),
        ("<feed><entry/></feed>", "starts with <feed>"),
        ("", "holds no documents"),
    ],
)
def test_faults_name_their_place(write, content, message):
    with pytest.raises(InputError, match=message):
        read(write("bad", content))


def test_a_cut_archive_is_refused(write):
    for name, size in (("a.tar", 1024), ("a.zip", 150)):
        whole = write(name, {"1.txt": "one", "2.txt": "two"}).read_bytes()
        with pytest.raises(InputError, match="damaged or cut short"):
            read(write(name, whole[:size]))


def test_monolingual_text(write):
    plain = ["{braces}, [1] and id, text", "<s> one\ttwo, three"]
    assert list(read_text([write("a.txt", "\n\n".join(plain))])) == plain
    for name in ("beir.jsonl", "plain.tsv", "comma.csv", "trecweb"):
        assert list(read_text([write(name, DOCUMENTS[name])])) == [*FLU[1:], *COLD[1:]]


@pytest.mark.parametrize("marks", ["1. 2.", "a) b)", "(i) (ii)", "• •", "- -"])
def test_a_list_in_a_text_file_is_not_a_table(write, marks):
    text = "{}\tTake one tablet.\n{}\tDrink water.".format(*marks.split())
    records = read_documents(write("leaflets", {"aspirin.txt": text}))
    assert [(record.id, record.text) for record in records] == [("aspirin.txt", text)]
