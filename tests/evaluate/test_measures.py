import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clir.errors import InputError
from clir.evaluate.measures import evaluate, summarise
from clir.formats.lines import read_lines
from clir.formats.qrels import read_qrels
from clir.formats.runs import read_run

CLEF_QRELS = "clef2015/qrels.eng.clef2015.qtest.bin.txt"
PUBLISHED = [
    ("trec_eval/out.test.a", "trec_eval/qrels.test", "trec_eval/results.test", 1),
    ("trec_eval/out.test.aq", "trec_eval/qrels.test", "trec_eval/results.test", 1),
    ("trec_eval/out.test.aqc", "trec_eval/qrels.test", "trec_eval/results.trunc", 1),
    ("trec_eval/out.test.aql", "trec_eval/qrels.rel_level", "trec_eval/results.test", 2),
    *(
        (f"clef2015/{run}.official-scores.gz", CLEF_QRELS, f"clef2015/{run}.dat.gz", 1)
        for run in ("CUNI_EN_Run.2", "baseline_run.1")
    ),
]
# Not measures, or new in trec_eval 10.
NOT_OFFERED = ("runid", "relstring", "rbp", "unj_")
# trec_eval 10 rounds recall levels otherwise. CLEF's outputs, from version 9, cover these.
AS_IN_VERSION_9 = ("iprec_at_recall", "11pt_avg")


@pytest.mark.parametrize(("output", "qrels", "run", "threshold"), PUBLISHED)
def test_published_outputs(data, output, qrels, run, threshold):
    folder = data / "formats/evaluation"
    values = evaluate(
        read_qrels(folder / qrels), read_run(folder / run), ["all_trec"], threshold=threshold
    )
    ours = {(name, topic): v for name, topics in values.items() for topic, v in topics.items()}
    ours |= {(name, "all"): value for name, value in summarise(values).items()}
    rows = [line.split() for _, line in read_lines(folder / output) if line.strip()]
    skipped = NOT_OFFERED + AS_IN_VERSION_9 * output.startswith("trec_eval")
    expected = {(r[0], r[1]): float(r[2]) for r in rows if not r[0].startswith(skipped)}
    assert len(expected) > 70
    assert {key: (ours[key], v) for key, v in expected.items() if abs(ours[key] - v) > 5.1e-5} == {}


DOCUMENTS = st.sampled_from(["a", "b", "B", "10", "9", "é", "z"])


@given(
    st.dictionaries(DOCUMENTS, st.integers(-2, 3), min_size=1),
    st.dictionaries(DOCUMENTS, st.sampled_from([1.0, 1 + 1e-12, 2.0, -1.0, 1e300])),
    st.integers(1, 3),
)
def test_against_the_definitions(grades, scores, threshold):
    def dcg(gains):
        return sum(max(gain, 0) / math.log2(rank) for rank, gain in enumerate(gains[:3], 2))

    order = sorted(scores, key=lambda id: (scores[id], id.encode()), reverse=True)
    ranks = [rank for rank, id in enumerate(order, 1) if grades.get(id, 0) >= threshold]
    relevant = sum(grade >= threshold for grade in grades.values()) or math.inf
    ideal = dcg(sorted(grades.values(), reverse=True)) or math.inf
    expected = {
        "P@3": sum(rank <= 3 for rank in ranks) / 3,
        "recall_2": sum(rank <= 2 for rank in ranks) / relevant,
        "map": sum(n / rank for n, rank in enumerate(ranks, 1)) / relevant,
        "nDCG@3": dcg([grades.get(id, 0) for id in order]) / ideal,
        "RR": 1 / min(ranks, default=math.inf),
        "RR@2": 1 / min((rank for rank in ranks if rank <= 2), default=math.inf),
        "Judged@1": float(bool(order) and order[0] in grades),
    }
    for names in (expected, *([name] for name in expected)):
        values = summarise(evaluate({"q": grades}, {"q": scores}, names, threshold=threshold))
        assert values == pytest.approx({name: expected[name] for name in names})


def test_names():
    qrels, run = {"1": {"a": 1, "b": 2}}, {"1": {"a": 2.0, "b": 1.0}}
    names = ["P.1,2", "p@1", "ndcg@1", "ndcg_cut.1", "mrr", "P(rel=2)@1", "R(rel=2)@2"]
    assert summarise(evaluate(qrels, run, names)) == {
        **{"P_1": 1, "P_2": 1, "p@1": 1, "ndcg@1": 0.5, "ndcg_cut.1": 0.5, "mrr": 1},
        **{"P(rel=2)@1": 0, "R(rel=2)@2": 1},
    }


@pytest.mark.parametrize(
    "name",
    ["", "P@0", "P@-1", "P@1e9", "P_1x", "P(rel=0)@1", "nonsense", "ERR@10", "map_3", "exit()"],
)
def test_bad_names(name):
    with pytest.raises(InputError, match="cannot compute"):
        evaluate({"1": {"a": 1}}, {"1": {"a": 1.0}}, [name])


@pytest.fixture
def files(tmp_path):
    (tmp_path / "qrels").write_text("51 0 a 1\n52 0 b 1\n")
    (tmp_path / "half.run").write_text("51 Q0 a 1 1 t\n99 Q0 a 1 1 t\n")
    (tmp_path / "padded.run").write_text("051 Q0 a 1 1 t\n")
    (tmp_path / "empty.run").write_text("")
    return tmp_path


def test_a_missing_topic_scores_zero_and_is_counted(clir, files):
    result = clir(
        "evaluate", "qrels", files / "half.run", "empty.run", "-m", "MAP", "--json", cwd=files
    )
    assert json.loads(result.stdout) == {"half.run": {"MAP": 0.5}, "empty.run": {"MAP": 0}}
    assert "half.run: 1 of 2 judged topics missing" in result.stderr


def test_ids_that_never_match(clir, files):
    result = clir("evaluate", "qrels", "half.run", "padded.run", cwd=files, fails=True)
    assert not result.stdout
    assert all(word in result.stderr for word in ("'051'", "'51'", "--rewrite-ids '^0+='"))
    result = clir(
        "evaluate", "qrels", "padded.run", "--rewrite-ids", "^0+=", "-q", "-m", "P@1", cwd=files
    )
    rows = [line.split()[1:] for line in result.stdout.splitlines()]
    assert rows == [["topic", "P@1"], ["51", "1.0000"], ["52", "0.0000"], ["all", "0.5000"]]
