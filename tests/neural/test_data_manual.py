"""docs/data.md and its shipped recipes, with loopback servers in place of the real hosts."""

import json
import os
import shlex
from xml.sax.saxutils import escape

import pytest

from clir.formats.parallel import read_parallel
from clir.formats.qrels import read_qrels
from clir.formats.topics import read_topics
from clir.recipes.workspace import init_workspace
from tests import manual
from tests.neural.hosts import Opus, redirect_downloads, zipped

pytestmark = pytest.mark.slow

BEIR = "/thakur/BEIR/datasets/nfcorpus.zip"
ENGLISH = "/CLEFeHealth/CLEFeHealth2016Task3/master/eng_queries/queries2016_with_url.xml"
OTHERS = "/CLEFeHealth/CLEFeHealth2017IRtask/master/queries/multilingual/queries2016{}.xml"
CORPORA = [("EMEA", "v3"), ("ECDC", "v2016-03-16"), ("Tatoeba", "v2023-04-12")]
LANGUAGES = ("cs", "de", "fr")


def sample_as_beir(folder):
    def lines(rows):
        return "".join(json.dumps(row | {"metadata": {"url": ""}}) + "\n" for row in rows)

    documents = map(json.loads, (folder / "index/sample.jsonl").read_text("utf-8").splitlines())
    files = {"corpus.jsonl": lines({"_id": d.pop("id")} | d for d in documents)}
    topics = {}
    for split, ours in (("dev", "train"), ("test", "test")):
        topics |= read_topics(folder / f"topics/sample.{ours}.en.tsv")
        qrels = read_qrels(folder / f"qrels/sample.{ours}.txt")
        rows = [f"{t}\t{d}\t{grade}\n" for t in qrels for d, grade in qrels[t].items()]
        files[f"qrels/{split}.tsv"] = "query-id\tcorpus-id\tscore\n" + "".join(rows)
    files["queries.jsonl"] = lines({"_id": id, "text": text} for id, text in topics.items())
    return zipped({f"nfcorpus/{name}": text for name, text in files.items()})


def as_clef_2016(topics, suffix=""):
    rows = (
        f"<query><id>{id}{suffix}</id><title>{escape(text)}</title></query>"
        for id, text in topics.items()
    )
    return f"<queries>{''.join(rows)}</queries>".encode()


@pytest.fixture
def online(clir, serving, tmp_path):
    """Gives `run`, for commands in a new workspace. `run.files` replace the hosts' own."""
    pytest.importorskip("ir_datasets")
    folder, opus = tmp_path / "work", Opus()
    init_workspace(folder)
    files = {BEIR: sample_as_beir(folder)}
    files[ENGLISH] = as_clef_2016(read_topics(folder / "topics/sample.train.en.tsv"))
    for code in LANGUAGES:
        topics = read_topics(folder / f"topics/sample.train.{code}.tsv")
        files[OTHERS.format(code)] = as_clef_2016(topics, f"-{code}")
        first, second = sorted((code, "en"))
        pairs = list(read_parallel(folder / f"translate/sample.{code}-en.tsv", code, "en"))
        pairs = pairs if first == code else [pair[::-1] for pair in pairs]
        for part, corpus in enumerate(CORPORA):
            opus.add(*corpus, pairs[part::3], first, second)

    def answer(path):
        return (200, files[path]) if path in files else opus(path)

    with serving(answer) as server:
        opus.url = server.url

        def run(*arguments, published=(), **options):
            """The files in `published` must have the digests that ir_datasets lists."""
            stand_ins = {path: body for path, body in files.items() if path not in published}
            code = redirect_downloads(tmp_path / "irds", server.url, stand_ins)
            (tmp_path / "sitecustomize.py").write_text(code)
            env = os.environ | {"PYTHONPATH": str(tmp_path), "CLIR_CACHE": str(tmp_path / "cache")}
            env |= {"CLIR_OPUS_API": f"{server.url}/opusapi/", "CLEF_EHEALTH": str(tmp_path)}
            return clir(*arguments, cwd=folder, env=env, **options)

        run.files, run.asked, run.folder = files, server.asked, folder
        yield run


def test_the_commands_and_the_quick_start(online):
    printed = {}
    for command in map(shlex.split, "".join(manual.blocks("data", "sh")).splitlines()):
        if command[0] == "clir" and "runs/clef.toml" not in command:
            printed[command[1]] = online(*command[1:]).stdout
    assert "English with feedback" in printed["run"]
    assert "Kidney stones" in printed["search"].splitlines()[0]
    assert "P@10" in printed["evaluate"]
    assert len(online.asked) == len(set(online.asked))
    asked = len(online.asked)
    assert "Building" not in online("run", "runs/quickstart.toml").stderr
    assert len(online.asked) == asked


def test_the_thesis_experiment(online, tmp_path):
    def place(source, name):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "part.txt").write_bytes((online.folder / source).read_bytes())

    documents = (online.folder / "index/sample.jsonl").read_text("utf-8").splitlines()
    (tmp_path / "collection").mkdir()
    (tmp_path / "collection/part1.dat").write_text(
        "".join(
            f"#UID:{d['id']}\n#DATE:201209\n#URL:http://example.org\n#CONTENT:\n"
            f"<html><title>{d['title']}</title><body>{escape(d['text'])}</body></html>\n#EOR\n"
            for d in map(json.loads, documents)
        )
    )
    for split in ("train", "test"):
        place(f"qrels/sample.{split}.txt", f"{split}/qrels")
        for code in ("en", *LANGUAGES):
            place(f"topics/sample.{split}.{code}.tsv", f"{split}/{code}")
    online("run", "runs/clef.toml")
    rows = (online.folder / "runs/clef/summary.csv").read_text().splitlines()
    percent = {row.split(",")[0]: float(row.split(",")[-1]) for row in rows[1:]}
    assert 50 < percent["Baseline"] <= percent["oracle"]
    assert percent["RR-SMT"] <= percent["oracle"] >= percent["RR-ALL"]


def test_the_published_files_through_ir_datasets(online, data):
    german = OTHERS.format("de")
    online.files[BEIR] = (data / "formats/beir/nfcorpus.zip").read_bytes()
    online.files[german] = (data / "formats/topics/queries2016de.xml").read_bytes()

    def run(*arguments):
        return online(*arguments, published=(BEIR, german)).stdout

    test = "irds:beir/nfcorpus/test"
    run("run", "index/quickstart.toml")
    run("search", "--index", "index/quickstart", "--topics", test, "--out", "en.run")
    scores = json.loads(run("evaluate", test, "en.run", "-m", "P@10", "--json"))
    assert scores["en.run"]["P@10"] == pytest.approx(0.2294, abs=1e-4)
    topics = run("topics", "irds:clueweb12/b13/clef-ehealth/de", "--rewrite-ids", "-de$=")
    assert len(topics.splitlines()) == 300
    assert topics.startswith("101001\t")


def test_a_host_that_fails_leaves_no_index(online):
    del online.files[BEIR]
    result = online("index", "irds:beir/nfcorpus", "--out", "broken", fails=True)
    assert "ir_datasets failed" in result.stderr.splitlines()[-1]
    assert not (online.folder / "broken").exists()
