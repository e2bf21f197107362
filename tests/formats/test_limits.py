"""Input past a limit is refused by a process that has little memory and time."""

import gzip
import resource
import subprocess
import sys

import pytest

from clir import limits
from tests.formats.samples import response

MIB = 2**20
PROGRAM = """
import sys
from clir.errors import InputError
from clir.formats.documents import read_documents
from clir.formats.parallel import read_parallel
from clir.formats.topics import read_topics

read = {"documents": read_documents, "topics": read_topics}
read["pairs"] = lambda path: read_parallel(path, "de", "en")
try:
    print(list(read[sys.argv[1]](sys.argv[2]))[:3])
except InputError as error:
    print(error)
"""
PUBMED = "<PubmedArticleSet><PubmedArticle><M><PMID>1</PMID><ArticleTitle>"
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


def capped(reader, path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (400 * MIB, 400 * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (8, 8))

    command = [sys.executable, "-c", PROGRAM, reader, path]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, check=False)
    assert result.returncode == 0, result.stderr[-1000:]
    return result.stdout


CASES = {
    "gzip bomb": (lambda: gzip.compress(b"\n" * 16 * MIB) * 64, "expands to over"),
    "zip bomb": (lambda: {"a.txt": b"a" * 40 * MIB}, "expands to over"),
    "nested archive": (lambda: {"a.zip": b"PK\x03\x04"}, "archive inside an archive"),
    "line": (lambda: b"1\t" + b"a" * (limits.LINE_BYTES + 1), "line is longer than the limit"),
    "JSON document": (lambda: '{"id": 1, "text": "%s"}' % ("a" * 33 * MIB), "document is larger"),
    "SGML document": (lambda: "<DOC>\n" + ("a" * 999 + "\n") * 34_000, "document is larger"),
    "XML record": (lambda: PUBMED + f"<b>{'a' * MIB}</b>" * 34, "larger than the limit"),
    "packed page": (
        lambda: response(
            "http://a/", gzip.compress(b"a" * 40 * MIB), headers="Content-Encoding: gzip"
        ),
        "document is larger",
    ),
    "WARC header": (lambda: b"WARC/1.0\r\nA: " + b"a" * 4 * MIB, "header is longer"),
    "JSON nesting": (lambda: '{"id": ' + "[" * MIB, "is not valid JSON"),
    "HTML nesting": (lambda: "<html>" + "<div>" * MIB, "nested deeper than the limit"),
    "XML nesting": (lambda: PUBMED + "<b>" * MIB, "depth"),
    "XML entities": (
        lambda: f'<!DOCTYPE a [<!ENTITY e0 "a">{LAUGHS}]>{PUBMED}&e10;</ArticleTitle>',
        "amplification",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_past_a_limit(write, case):
    make, message = CASES[case]
    content = make()
    path = write("input.zip" if isinstance(content, dict) else "input", content)
    assert message in capped("documents", path)
    path.unlink()


@pytest.mark.parametrize(
    ("reader", "start", "unit", "end"),
    [
        ("topics", "<top><num>1<title>a<desc>", "<a b=", "</top>"),
        ("topics", "<top><num>1<title>a</top>", "<!--", ""),
        ("documents", "<DOC><DOCNO>1</DOCNO>", "<TITLE><a ", "</DOC>"),
        ("documents", "<html>", "<b>a</b>", ""),
        ("pairs", "1\t", '""a', ""),
    ],
)
def test_repetitive_input_takes_linear_time(write, reader, start, unit, end):
    assert capped(reader, write("input", start + unit * 200_000 + end)).startswith("[")


def test_xml_never_loads_another_file(write):
    secret, dtd = write("secret", "SECRET"), write("a.dtd", '<!ENTITY x "SECRET">')
    for doctype in (f'[<!ENTITY x SYSTEM "{secret.as_uri()}">]', f'SYSTEM "{dtd.as_uri()}"'):
        body = f"{PUBMED}&x;</ArticleTitle></M></PubmedArticle></PubmedArticleSet>"
        output = capped("documents", write("a.xml", f"<!DOCTYPE a {doctype}>{body}"))
        assert "SECRET" not in output
        assert "Entity 'x' not defined" in output
