import os
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.ecosystem.conftest import ROOT
from tests.manual import blocks


@pytest.mark.slow
def test_the_commands_run(demo, lucene_sample, opensearch, tmp_path):
    folder = shutil.copytree(demo.folder, tmp_path / "demo")
    (folder / "lucene-index").symlink_to(lucene_sample)
    commands = "".join(blocks("engines", "sh"))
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
    exec(blocks("engines", "python")[-1], {})
    assert "doc37" in capsys.readouterr().out
