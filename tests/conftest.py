import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    if not os.environ.get("CLIR_DATA"):
        pytest.skip("CLIR_DATA is not set")
    return Path(os.environ["CLIR_DATA"]).resolve()


@pytest.fixture(scope="session")
def clir():
    """Run the real program. It must succeed, or with `fails=True` fail without a traceback."""

    def run(*arguments, stdin=None, fails=False, **options):
        command = [sys.executable, "-m", "clir", *map(str, arguments)]
        result = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", check=False, **options
        )
        assert (result.returncode != 0) == fails, result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The built sample: `.folder`, `.index`, `.translator("de")`, `.reranker`. Do not change it."""
    from clir.experiment.demo import Demo

    sample = Demo(tmp_path_factory.mktemp("demo"))
    sample.build()
    return sample
