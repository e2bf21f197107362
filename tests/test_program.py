import os
import re
import subprocess
import sys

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


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    ("redirection", "status", "message"),
    [(">&-", 0, ""), (">/dev/full", 1, "clir: [Errno 28] No space left on device\n")],
)
def test_output_that_cannot_be_written_gives_no_traceback(redirection, status, message):
    command = ["sh", "-c", f'"$0" -m clir --version {redirection}', sys.executable]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    result = subprocess.run(command, env=buffered, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (status, message)


def test_a_failure_ends_the_command_while_its_input_stays_open(demo):
    command = [sys.executable, "-m", "clir", "translate", "--translator", demo.translator("de")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(b"Herz " * 3000 + b"\n")
        process.stdin.flush()
        assert process.wait(120) == 1
        assert re.fullmatch(rb"clir: .* the limit is 10,000\n", process.stderr.read())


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
