import subprocess
import sys

import pytest

from benchmarks import peers, report
from benchmarks.harness import ROOT, Bench, Comparison, ProcessError, Result, run_process


def test_a_process_is_measured_apart_from_its_parent():
    ballast = b"x" * 200_000_000
    code = "import os; x = b'x' * 50_000_000; print(input(), os.environ['WORD'])"
    process = run_process(sys.executable, "-c", code, stdin="hello\n", env={"WORD": "world"})
    assert process.output == "hello world\n"
    assert 50e6 < process.peak_bytes < len(ballast)


def test_a_failed_process_is_not_a_timing():
    with pytest.raises(ProcessError, match="last words"):
        run_process(sys.executable, "-c", "raise SystemExit('last ' + 'words')")


@pytest.mark.parametrize(
    ("times", "outcome"), [((9, 2.0), "met"), ((9, 1.9, None), "missed"), ((None,), "not measured")]
)
def test_the_target_is_against_the_fastest_peer(times, outcome):
    comparison = Comparison("work", Result("clir", 1), [Result("peer", t) for t in times], 2)
    assert report.verdict(comparison) == f"target 2x: {outcome}"


def test_the_table(tmp_path):
    missing = peers.build(peers.Engine("absent", "no_such"), Bench(tmp_path, tmp_path), 1, False)
    others = [missing, Result("peer", 0.003)]
    comparison = Comparison("work", Result("clir", 0.001, 2e8, 5e6), others, target_seconds=0.3)
    lines = report.table([comparison]).splitlines()[2:]
    assert [[cell.strip() for cell in line.split("|")[2:-1]] for line in lines] == [
        ["clir", "1 ms", "", "200 MB", "5.0 MB", "target 0.3 s: met"],
        ["peer", "3 ms", "3.0", "", "", ""],
        ["absent", "", "", "", "", "not installed"],
    ]


@pytest.mark.slow
@pytest.mark.parametrize("stage", ["indexing", "index_growth", "retrieval", "small_cases"])
def test_a_stage_runs_on_small_input(data, tmp_path, stage):
    command = [sys.executable, "-m", "benchmarks", stage, "--small", "--work", tmp_path]
    output = subprocess.check_output(command, cwd=ROOT, text=True)
    assert f"## {stage}" in output and "| clir " in output
