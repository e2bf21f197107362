import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("module", "extra", "use"),
    [
        ("pyserini", "pyserini", "open_retriever('.')"),
        ("opensearchpy", "opensearch", "open_retriever('http://127.0.0.1/')"),
        ("pyterrier", "pyterrier", "import clir.pyterrier"),
    ],
)
def test_a_missing_extra_is_answered_with_its_command(tmp_path, module, extra, use):
    (tmp_path / "segments_1").touch()
    code = f"""
import sys
from clir.errors import ClirError
from clir.index.open import open_retriever
sys.modules[{module!r}] = None
try:
    {use}
except ClirError as error:
    print(error)
"""
    said = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert f"{module} is not installed" in said
    assert "pip install" in said
    assert f"[{extra}]" in said
