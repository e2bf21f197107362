import os
import re

import pytest

from clir.errors import InputError
from clir.formats.monolingual import read_text
from clir.index.build import build_index
from clir.runtime.files import refuse_overwriting


def test_version_and_help(clir):
    assert re.fullmatch(r"clir \d+\.\d+\S*\n", clir("--version").stdout)
    assert "--append" in clir("index", "-h").stdout


def test_switches_may_follow_the_command(clir, tmp_path):
    topics = tmp_path / "topics.xml"
    topics.write_text("<top><num>1</num><desc>flu</desc></top>")
    assert "descriptions are used" in clir("topics", topics).stderr
    quiet = clir("topics", topics, "--quiet")
    assert (quiet.stdout, quiet.stderr) == ("1\tflu\n", "")
    assert "--quiet: no such file" in clir("topics", "--", "--quiet", fails=True).stderr


def test_output_is_utf8_whatever_the_locale(clir):
    latin = os.environ | {"PYTHONIOENCODING": "latin-1"}
    assert clir("pool", "none", "-", stdin="1 Q0 žíla 1 1 t\n", env=latin).stdout == "1\tžíla\n"


def test_translating_does_not_overwrite_the_source_text(clir, tmp_path):
    text, nbest = tmp_path / "text.de", tmp_path / "nbest"
    text.write_text("Herz\n")
    nbest.write_text("0 ||| heart ||| LM0= -1 ||| -1\n")
    result = clir("translate", "--translator", nbest, text, "--out", text, fails=True)
    assert "refusing to overwrite" in result.stderr
    assert text.read_text() == "Herz\n"
    printed = clir("translate", "--translator", nbest, text, "--out", "-", cwd=tmp_path)
    assert printed.stdout == "heart\n"


def test_an_artefacts_own_files_are_neither_outputs_nor_text(tmp_path):
    (tmp_path / "docs.tsv").write_text("1\theart\n")
    index = tmp_path / "index"
    build_index([tmp_path / "docs.tsv"], index)
    for part in (index / "manifest.json", next(index.glob("data-*/*"))):
        with pytest.raises(InputError, match="part of an artefact"):
            refuse_overwriting(part, [])
    with pytest.raises(InputError, match="was built by clir"):
        list(read_text([index]))
    (index / "old.run").touch()
    refuse_overwriting(index / "old.run", [index])
