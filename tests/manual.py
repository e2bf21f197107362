"""The examples of the pages under docs/, and a way to run them as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
_RUNNERS = {"sh": ["bash", "-eo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def page(name):
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")


def blocks(name, language):
    """The page's code blocks in one language."""
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)


def run(code, folder, language="sh"):
    """What the code prints. It must succeed."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command, environment = [*_RUNNERS[language], code], os.environ | {"PATH": path}
    return subprocess.check_output(command, cwd=folder, env=environment, encoding="utf-8")


def run_all(name, folder, language="sh"):
    """What each of the page's blocks in one language prints."""
    return [run(block, folder, language) for block in blocks(name, language)]
