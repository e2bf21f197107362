import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clir.errors import InputError
from clir.formats.qrels import read_qrels
from clir.formats.runs import read_run, write_run
from clir.runtime.files import fingerprint
from tests.formats.samples import GRADES, QRELS, RUNS, SCORES
from tests.formats.strategies import IDS

NEAR_TIES = st.sampled_from([1.0, 1 + 1e-9, 1 + 2e-9, 1 - 1e-7, 0.0, 1e-60, -3.0, -3 - 1e-12])


def by_topic(values):
    return st.dictionaries(IDS, st.dictionaries(IDS, values, min_size=1), min_size=1, max_size=3)


@pytest.mark.parametrize("name", QRELS)
def test_each_layout_of_qrels(write, name):
    assert read_qrels(write("qrels", QRELS[name])) == GRADES


@pytest.mark.parametrize("name", RUNS)
def test_each_layout_of_runs(write, name):
    assert read_run(write("run", RUNS[name])) == SCORES


@given(by_topic(st.integers(-3, 9)), st.sampled_from(" \t;"))
def test_any_qrels_come_back(write, qrels, separator):
    rows = [(t, "0", d, str(grade)) for t, grades in qrels.items() for d, grade in grades.items()]
    assert read_qrels(write("qrels", "\n".join(map(separator.join, rows)))) == qrels


@given(by_topic(NEAR_TIES | st.floats(-1e6, 1e6)), st.sampled_from(["run", "run.gz"]))
def test_a_written_run_ranks_alike_in_single_and_double_precision(write, run, name):
    def order(scores, number):
        return sorted(scores, key=lambda id: (number(scores[id]), id.encode()), reverse=True)

    write_run(path := write(name, ""), run)
    back = read_run(path)
    assert list(back) == list(run)
    for topic, scores in back.items():
        assert list(scores) == order(run[topic], float)
        assert list(scores) == order(scores, float) == order(scores, np.float32)
        assert scores == pytest.approx(run[topic], rel=1e-5, abs=1e-30)


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_qrels, "1 0 a 1\n1 0 b 0.5\n", "bad:2: '0.5' is not a grade"),
        (read_qrels, "1 0 a 1_0\n", "bad:1: '1_0' is not a grade"),
        (read_qrels, "1 0 a 99999999999\n", "bad:1: .* is not a grade"),
        (read_qrels, "1 0 a 1\n1 0 7\n", "bad:2: expected 4 columns"),
        (read_qrels, "1 0 7\n1 0 8\n", "bad:1: expected 4 columns"),
        (read_qrels, "1 0 a 1\n2 0 a 1\n1 0 a 1\n", "bad:3: document 'a' is twice in topic '1'"),
        (read_qrels, "1 Q0 a 1 2.5 t\n", "is this a run?"),
        (read_qrels, "query-id\tcorpus-id\tscore\n", "holds no judgments"),
        (read_run, "1 Q0 a 1 2 t\n1 Q0 b 2 t\n", "bad:2: expected 6 columns"),
        (read_qrels, "1 0 a 1\n#N/A 0 b 1\n", "bad:2: #N/A is a spreadsheet's error"),
        (read_run, "1 Q0 my doc 1 2.5 t\n", "bad:1: expected 6 columns"),
        (read_run, "1 Q0 a 1 nan t\n", "bad:1: 'nan' is not a score"),
        (read_run, "1;Q0;a;1;2,5;t\n", "bad:1: '2,5' is not a score"),
        (read_run, "1 Q0 a 1 2 t\n1 Q0 a 2 1 t\n", "bad:2: document 'a' is twice"),
    ],
)
def test_faults_name_their_place(write, read, content, message):
    with pytest.raises(InputError, match=message):
        read(write("bad", content))


@pytest.mark.parametrize("name", ["beir", "beir.zip"])
def test_beir_splits(write, name):
    files = {f"qrels/{s}.tsv": f"query-id\tcorpus-id\tscore\n{s}\td\t1\n" for s in ("dev", "test")}
    path = write(name, files | {"corpus.jsonl": "{}"})
    assert list(read_qrels(path)) == ["test"]
    assert list(read_qrels(path, split="dev")) == ["dev"]
    assert list(read_qrels(path, split="all")) == ["dev", "test"]
    with pytest.raises(InputError, match=r"--split train; it has dev\.tsv, test\.tsv"):
        read_qrels(path, split="train")


def test_settings_lie_beside_the_run_they_describe(write):
    topics, path = write("topics.tsv", "1\tflu"), write("a.run", "")
    beside = path.with_name("a.run.settings.json")
    write_run(path, SCORES, settings={"k1": 0.9}, inputs=[topics])
    saved = json.loads(beside.read_text())
    assert saved["settings"] == {"k1": 0.9}
    assert saved["inputs"] == [{"name": "topics.tsv", "fingerprint": fingerprint(topics)}]
    assert saved["run"] == fingerprint(path)
    write_run(path, {"1": {"a": 1.0}})
    assert not beside.exists()


@pytest.mark.parametrize(
    ("scores", "tag"), [({"a b": 1.0}, "t"), ({"a": 1.0}, "my run"), ({"a": float("nan")}, "t")]
)
def test_an_invalid_run_is_not_written(write, scores, tag):
    path = write("a.run", "before")
    with pytest.raises(InputError):
        write_run(path, {"1": scores}, tag)
    assert [file.read_text() for file in path.parent.iterdir()] == ["before"]
