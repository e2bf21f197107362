import importlib.util
import json
import os
import subprocess
from pathlib import Path

import pytest

from clir.formats.documents import read_documents
from tests.ecosystem.node import opensearch_node

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True, scope="package")
def no_credentials():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("OPENSEARCH_")]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def sample():
    return ROOT / "index/sample.jsonl"


@pytest.fixture(scope="session")
def java():
    if not os.environ.get("JAVA_HOME"):
        pytest.skip("JAVA_HOME is not set")
    return Path(os.environ["JAVA_HOME"], "bin/java")


@pytest.fixture(scope="package")
def opensearch(java):
    """The address of a real server."""
    pytest.importorskip("opensearchpy")
    if not os.environ.get("CLIR_OPENSEARCH_HOME"):
        pytest.skip("CLIR_OPENSEARCH_HOME is not set")
    with opensearch_node(Path(os.environ["CLIR_OPENSEARCH_HOME"]).resolve()) as (address, _):
        yield address


@pytest.fixture(scope="session")
def anserini(java, tmp_path_factory):
    """Index documents by the program that `python -m pyserini.index.lucene` runs."""
    if not (spec := importlib.util.find_spec("pyserini")):
        pytest.skip("Pyserini is not installed")
    (jar,) = Path(spec.origin).parent.glob("resources/jars/anserini-*-fatjar.jar")

    def build(documents, *options):
        folder = tmp_path_factory.mktemp("lucene")
        (folder / "in").mkdir()
        rows = ({"_id": r.id, "title": r.title, "text": r.text} for r in read_documents(documents))
        (folder / "in/corpus.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        command = [java, "-XX:TieredStopAtLevel=1", "-cp", jar, "io.anserini.index.IndexCollection"]
        command += ["-collection", "BeirFlatCollection", "-threads", "1", "-input", folder / "in"]
        subprocess.run([*command, "-index", folder / "index", *options], check=True)
        return folder / "index"

    return build


@pytest.fixture(scope="package")
def lucene_sample(anserini, sample):
    return anserini(sample, "-storeRaw", "-storeDocvectors")


@pytest.fixture(scope="package")
def opensearch_sample(opensearch, sample):
    from clir.index.opensearch.bulk import index_documents

    index_documents(sample, f"{opensearch}/sample-shared", shards=5)
    return f"{opensearch}/sample-shared"


@pytest.fixture(params=["lucene", "opensearch"])
def engine(request):
    """Where the sample's documents are, on each outside engine."""
    return request.getfixturevalue(f"{request.param}_sample")
