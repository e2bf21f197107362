import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.ecosystem.conftest import ROOT

BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/engines.md").read_text("utf-8"), re.S)


@pytest.mark.slow
def test_the_commands_run(demo, lucene_sample, opensearch, tmp_path):
    folder = shutil.copytree(demo.folder, tmp_path / "demo")
    (folder / "lucene-index").symlink_to(lucene_sample)
    commands = "".join(text for language, text in BLOCKS if language == "sh")
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    for line in commands.replace("http://localhost:9200", opensearch).splitlines():
        words = shlex.split(line.removeprefix("python -m "))
        output = subprocess.check_output(
            [sys.executable, "-m", *words], cwd=folder, env=os.environ | {"PYTHONPATH": path}
        )
        assert words[1] == "index" or (b"Kidney" if words[0] == "clir" else b"default") in output


def test_the_python_example_runs(demo, monkeypatch, capsys):
    pytest.importorskip("pyterrier")
    monkeypatch.chdir(demo.folder)
    exec(dict(BLOCKS)["python"], {})
    assert "doc37" in capsys.readouterr().out
