import re
import shutil
from pathlib import Path

import pytest

from clir.index.reader import Index
from tests import manual
from tests.index.oracle import hits, terms

ROOT = Path(__file__).parents[2]


def test_the_manual(tmp_path):
    (tmp_path / "index").mkdir()
    shutil.copy(ROOT / "index/sample.jsonl", tmp_path / "index")
    manual.run_all("index", tmp_path)
    [printed] = manual.run_all("index", tmp_path, "python")
    assert re.search(r"^new1 \S+ Two doses", printed, re.M)
    index = Index.open(tmp_path / "my-index")
    assert index.document("doc01") is None and index.document("doc03")


def test_the_manuals_table_of_terms():
    rows = re.findall(r"^\| (`.*`) \| `(.*)` \| .* \|$", manual.page("index"), re.M)
    assert len(rows) == 6
    for texts, expected in rows:
        assert all(terms(text) == expected.split() for text in re.findall("`(.*?)`", texts))


def test_language_encoding_and_a_list_to_delete(clir, tmp_path):
    documents, unwanted, out = tmp_path / "docs.tsv", tmp_path / "ids.txt", tmp_path / "index"
    documents.write_text("1\tnemoci žaludku\n2\tnemoci srdce\n", encoding="cp1250")
    unwanted.write_bytes(b"\xef\xbb\xbf 2 \r\n\r\n")
    assert "--encoding" in clir("index", documents, "--out", out, fails=True).stderr
    clir("index", documents, "--out", out, "--language", "cs", "--encoding", "cp1250")
    assert "1 document," in clir("index", "--out", out, "--delete-from", unwanted).stderr
    assert [name for name, _ in hits(Index.open(out), "nemoc zaludku")] == ["1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "name the files"),
        (("missing.jsonl",), "missing.jsonl: no such file"),
        (("docs.tsv", "--language", "xx"), "no stemmer for 'xx'"),
        (("docs.tsv", "--append"), "no index here"),
        (("docs.tsv", "docs.tsv"), "already used at docs.tsv:1"),
    ],
)
def test_mistakes_get_one_line_and_leave_nothing(clir, tmp_path, arguments, message):
    (tmp_path / "docs.tsv").write_text("1\tflu\n")
    (line,) = clir(
        "index", *arguments, "--out", "out", cwd=tmp_path, fails=True
    ).stderr.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()
