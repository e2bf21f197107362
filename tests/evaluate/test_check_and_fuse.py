import pytest

from clir.errors import InputError
from clir.evaluate.check import check_run
from clir.evaluate.fusion import fuse

FIRST = "1 Q0 a 1 2 t\n"
RUNS = [{"1": {"a": 9.0, "b": 5.0, "c": 1.0}}, {"1": {"b": -1.0, "d": -2.0}, "2": {"a": 3.0}}]


@pytest.mark.parametrize(
    ("content", "passes", "line", "problem"),
    [
        ("", False, None, "empty"),
        ("\ufeff" + FIRST, False, 1, "byte order mark"),
        (FIRST + "1 Q0 b 2 1", False, 2, "expected topic"),
        (FIRST + "1 Q0 a 2 1 t", False, 2, "twice"),
        (FIRST + "1 Q0 b 2 nan t", False, 2, "finite"),
        (FIRST + "1 Q0 b x 1 t", False, 2, "rank"),
        (FIRST + "1 Q0 b 2 1 u", False, 2, "tag changes"),
        (FIRST + "1 Q0 b 2 3 t", False, 1, "disagree"),
        (FIRST + "1 Q0 b 2 1 t\n1 Q0 c 3 0 t", False, 1, "more than 2"),
        (FIRST + "1 Q0 b 2 2 t", True, 1, "tied"),
        (FIRST + "1 Q0 b 2 1.9999999999 t", True, 1, "float32"),
        (FIRST + "1 0 b 2 1 t", True, 2, "not Q0"),
    ],
)
def test_findings(tmp_path, content, passes, line, problem):
    (tmp_path / "run").write_text(content, encoding="utf-8")
    report = check_run(tmp_path / "run", depth=2)
    (finding,) = report.findings.values()
    assert (report.passed, finding.line) == (passes, line)
    assert problem in finding.problem


def test_ids_are_checked_against_topics_and_documents(tmp_path):
    (tmp_path / "run").write_text(FIRST + "3 Q0 b 1 1 t\n")
    report = check_run(tmp_path / "run", ["1", "2"], {"a"}.__contains__)
    assert [finding.problem for finding in report.findings.values()] == [
        "document 'b' is not in the index",
        "topic '3' is not one of the topics",
        "topic '2' has no documents",
    ]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("rrf", {"b": 1 / 62 + 2 / 61, "d": 2 / 62, "a": 1 / 61, "c": 1 / 63}),
        ("combsum", {"b": 2.5, "a": 1, "d": 0, "c": 0}),
        ("combmnz", {"b": 5, "a": 1, "d": 0, "c": 0}),
    ],
)
def test_fusion_by_hand(method, expected):
    fused = fuse(RUNS, method, [1, 2])
    assert fused["1"] == pytest.approx(expected)
    assert list(fused["1"]) == list(expected)
    assert list(fused["2"]) == ["a"]
    assert list(fuse(RUNS, method, k=1)["1"]) == ["b"]


@pytest.mark.parametrize("options", [{"method": "best"}, {"weights": [1]}, {"weights": [1, -1]}])
def test_bad_fusion_settings(options):
    with pytest.raises(InputError):
        fuse(RUNS, **options)


def test_commands_refuse(clir, tmp_path):
    (tmp_path / "a").write_text(FIRST * 3)
    (tmp_path / "b").write_text(FIRST)
    (tmp_path / "c").write_text("0" + FIRST)
    assert (
        "a:2: error: document 'a' is twice in topic '1' (and 1 more)"
        in clir("check", "a", cwd=tmp_path, fails=True).stderr
    )
    assert "refusing" in clir("fuse", "b", "b", "--out", "b", cwd=tmp_path, fails=True).stderr
    assert "share no topic" in clir("fuse", "b", "c", cwd=tmp_path, fails=True).stderr
    assert (tmp_path / "b").read_text() == FIRST
