"""The examples of the pages on formats, evaluation and storage, run as they are printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["formats", "evaluation", "storage"])
def test_examples(tmp_path, page):
    def blocks(language):
        return "".join(re.findall(rf"```{language}\n(.*?)```", manual, re.DOTALL))

    manual = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
    for folder in ("index", "topics", "qrels"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    script = f'clir() {{ "$PYTHON" -m clir "$@"; }}\n{blocks("sh")}'
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHON": sys.executable}, "encoding": "utf-8"}
    result = subprocess.run(["sh", "-ec", script], capture_output=True, check=False, **options)
    assert result.returncode == 0, result.stderr
    assert result.stdout
    assert blocks("text") in result.stdout
    exec(blocks("python"), {})
