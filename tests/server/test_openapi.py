import subprocess
import sys
from pathlib import Path

import pytest

CHECKS = "not_a_server_error,response_schema_conformance,content_type_conformance"


@pytest.mark.parametrize("examples", [15, pytest.param(500, marks=pytest.mark.slow)])
def test_generated_requests_get_no_server_error_and_the_described_replies(
    server, tmp_path, examples
):
    # Random codes would rarely name a language, and so never reach a translator.
    (tmp_path / "schemathesis.toml").write_text(
        '[parameters]\nlang = "de"\nsourceLang = "de"\ntargetLang = "en"\nsystemId = "query"\n'
    )
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    options = ["--checks", CHECKS, "--phases", "coverage,fuzzing", "--seed", "1"]
    result = subprocess.run(
        [*command, *options, "--max-examples", str(examples)],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "A request failed" not in server.log.read_text()
