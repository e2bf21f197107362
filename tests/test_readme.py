"""The README's examples, in the checkout and in installs outside it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.manual import DOCS, blocks, run

ROOT = Path(__file__).parents[1]
README = "../README"


def test_the_python_example(demo, tmp_path):
    (tmp_path / "clir-demo").symlink_to(demo.folder)
    [example] = blocks(README, "python")
    assert "kidney" in run(example, tmp_path, "python")


@pytest.mark.slow
def test_the_commands_for_your_own_data(tmp_path):
    for name, sample in {
        "documents.jsonl": "index/sample.jsonl",
        "parallel.tsv": "translate/sample.de-en.tsv",
        "topics.tsv": "topics/sample.test.de.tsv",
        "qrels.txt": "qrels/sample.test.txt",
    }.items():
        shutil.copy(ROOT / sample, tmp_path / name)
    [commands] = [block for block in blocks(README, "sh") if block.startswith("clir index")]
    assert re.search(r"de\.run +0\.\d*[1-9]", run(commands, tmp_path))


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda p: p.stem
)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("version", ["3.11", "3.12"])
def test_an_install_outside_the_checkout(version, source, tmp_path):
    def call(*command):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        environment["PYENV_VERSION"] = version  # pyenv's stand-ins start only the chosen version
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    if not shutil.which(f"python{version}"):
        pytest.skip(f"python{version} is not installed")
    call(f"python{version}", "-m", "venv", "venv")
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT)
        [package] = tmp_path.glob("*.whl")
    call("venv/bin/python", "-m", "pip", "install", "--quiet", package)
    assert "first-best" in call("venv/bin/clir", "demo")
    assert "kidney" in call("venv/bin/python", "-c", *blocks(README, "python"))
