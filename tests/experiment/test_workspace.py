import json
import re
import shlex
import socket
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from clir.errors import InputError
from clir.experiment.run import run_experiment
from clir.recipes.workspace import starter_files
from clir.text.tokenizer import tokenize
from tests import manual

ROOT = Path(__file__).parents[2]


def test_init_adds_what_is_missing_and_keeps_what_is_there(clir, tmp_path):
    mine = tmp_path / "runs" / "sample.toml"
    mine.parent.mkdir()
    mine.write_text("mine")
    assert f"Kept your {mine}" in clir("init", tmp_path).stderr
    assert mine.read_text() == "mine"
    assert (tmp_path / "runs" / "nfcorpus.toml").is_file()
    built = clir("run", "index/sample.toml", cwd=tmp_path).stdout.strip()
    assert json.loads((tmp_path / built / "manifest.json").read_text())["kind"] == "index"


def test_init_refuses_a_file_in_the_way(clir, tmp_path):
    (tmp_path / "qrels").write_text("1 0 a 1\n")
    assert "needs a folder" in clir("init", tmp_path, fails=True).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["qrels"]


@pytest.mark.parametrize("language", ["cs", "de", "fr"])
def test_no_topic_is_in_the_samples_training_text(language):
    def phrases(*patterns):
        files = [file for pattern in patterns for file in ROOT.glob(pattern)]
        cells = re.split("[\t\n]", "".join(file.read_text(encoding="utf-8") for file in files))
        return {f" {' '.join(tokenize(cell))} " for cell in cells if cell and not cell.isdigit()}

    topics = phrases(f"topics/sample.*.{language}.tsv", "topics/sample.*.en.tsv")
    text = "|".join(phrases(f"translate/sample*.{language}-en.tsv"))
    assert len(topics) > 60
    assert [topic for topic in topics if topic in text] == []


def test_the_methods_matter_on_the_sample(demo):
    report = run_experiment(demo.recipe)
    names = ["untranslated", "first-best, no word recovery", "first-best", "oracle", "default"]
    untranslated, bare, first_best, oracle, default = (report.mean(n, "P@10") for n in names)
    assert untranslated < bare < first_best <= oracle
    assert default > bare


def test_the_demo_prints_a_table_a_search_and_commands_that_work(clir, demo):
    before = {path: path.stat().st_mtime_ns for path in demo.folder.rglob("manifest.json")}
    printed = clir("demo", demo.folder).stdout
    assert {path: path.stat().st_mtime_ns for path in before} == before
    assert "English with feedback" in printed
    assert "Kidney stones" in printed
    search, explain, *_ = re.findall(r"^  clir (.*)", printed, re.MULTILINE)
    assert "Stomach ulcer" in clir(*shlex.split(search)).stdout
    assert "stones" in clir(*shlex.split(explain)).stdout


@pytest.mark.slow
def test_the_demo_serves_the_sample(demo):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "clir", "demo", demo.folder, "--serve", "--port", str(port)]
    with subprocess.Popen(command) as server:
        try:
            reply, deadline = None, time.monotonic() + 300
            while reply is None:
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.5)
                with suppress(httpx.TransportError):
                    url = f"http://127.0.0.1:{port}/search?q=Nierensteine&lang=de"
                    reply = httpx.get(url, trust_env=False)
        finally:
            server.terminate()
    assert reply.json()["hits"][0]["title"] == "Kidney stones"


@pytest.mark.slow
def test_the_commands_in_the_docs(tmp_path):
    (tmp_path / "work" / "runs").mkdir(parents=True)
    for name, text in zip(("mine", "sweep"), manual.blocks("experiments", "toml"), strict=True):
        (tmp_path / "work" / "runs" / f"{name}.toml").write_text(text)
    sample, mine, pool, demo = manual.run_all("experiments", tmp_path)
    assert sample in demo
    assert re.fullmatch(r"(\d+\tdoc\d+\n)+", pool)
    assert "hypotheses (nbest=5)" in manual.run("clir run work/runs/sweep.toml", tmp_path)
    score = float(*manual.run_all("experiments", tmp_path, "python"))
    assert re.search(rf"de +default +{score:.4f}", mine)
    assert float(re.search(r"no compound splitting +(\S+)", mine)[1]) < score


def test_the_wheel_holds_the_starter_files_and_no_artefact(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    shipped = {Path(n).relative_to("clir/starter") for n in names if n.startswith("clir/starter/")}
    assert shipped == set(starter_files()) - {Path(".gitignore")}
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"clir"}


def test_a_translator_of_another_language_is_refused(demo, tmp_path):
    recipe = demo.recipe.read_text().replace('"../', f'"{demo.folder.as_posix()}/')
    (tmp_path / "swapped.toml").write_text(recipe.replace("sample-cs-en.toml", "sample-de-en"))
    with pytest.raises(InputError, match="translates from 'de', not 'cs'"):
        run_experiment(tmp_path / "swapped.toml")
