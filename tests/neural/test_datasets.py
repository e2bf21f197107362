"""ir_datasets' own classes, over data held in memory. test_data_manual.py has its downloads."""

from itertools import count
from typing import NamedTuple

import pytest

from clir.errors import InputError, ServiceError
from clir.formats.documents import read_documents
from clir.formats.monolingual import read_text
from clir.formats.qrels import read_qrels
from clir.formats.topics import read_topics

NUMBERS = count()


@pytest.fixture(scope="module")
def irds(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IR_DATASETS_HOME", str(tmp_path_factory.mktemp("irds")))
        yield pytest.importorskip("ir_datasets")


@pytest.fixture
def register(irds):
    def named(docs=None, queries=None, qrels=None, language=None, id=None):
        parts = []
        for rows, base, prefix in (
            (docs, irds.formats.BaseDocs, "docs"),
            (queries, irds.formats.BaseQueries, "queries"),
            (qrels, irds.formats.BaseQrels, "qrels"),
        ):
            if rows is not None:
                methods = {f"{prefix}_iter": lambda _, rows=rows: iter(rows)}
                methods[f"{prefix}_lang"] = lambda _: language
                parts.append(type("Part", (base,), methods)())
        id = id or f"clir-test-{next(NUMBERS)}"
        irds.registry.register(id, irds.Dataset(*parts))
        return f"irds:{id}"

    return named


def test_documents_keep_their_title_apart_and_lose_their_markup(irds, register):
    formats, trial = irds.formats, irds.datasets.clinicaltrials.ClinicalTrialsDoc
    long = "fever\n" * 100_000
    name = register(
        [
            formats.TitleUrlTextDoc("007", "Flu", "http://x", "Flu is common"),
            formats.TrecDoc("b", long, "<TEXT>markup</TEXT>"),
            trial("c", "A trial", "gout", "short", "long", "adults"),
        ]
    )
    assert [record[:3] for record in read_documents(name)] == [
        ("007", "Flu", "Flu is common"),
        ("b", "", long),
        ("c", "A trial", "gout\nshort\nlong\nadults"),
    ]
    assert next(read_text(name)) == "Flu"


def test_topics_have_their_fields_and_language(irds, register):
    name = register(queries=[irds.formats.TrecQuery("1", "flu", "Is it flu?", "n")], language="en")
    assert read_topics(name) == read_topics(name, language="en") == {"1": "flu"}
    assert read_topics(name, "title,desc") == {"1": "flu Is it flu?"}
    with pytest.raises(InputError, match="no topics in de"):
        read_topics(name, language="de")


def test_topics_without_a_title_give_their_default_text(register):
    class Case(NamedTuple):
        query_id: str
        disease: str
        gene: str

        def default_text(self):
            return f"{self.disease} {self.gene}"

    assert read_topics(register(queries=[Case("1", "melanoma", "BRAF")])) == {"1": "melanoma BRAF"}


def test_judgments_are_those_of_ir_datasets(irds, register):
    rows = [("1", "a", 1), ("1", "b", -1), ("1", "a", 2), ("2", "a", 0)]
    name = register(qrels=[irds.formats.TrecQrel(*row, "0") for row in rows])
    assert read_qrels(name) == {"1": {"a": 2, "b": -1}, "2": {"a": 0}}
    with pytest.raises(InputError, match="the id names the split"):
        read_qrels(name, split="test")


def test_a_missing_part_or_id_is_explained(irds):
    with pytest.raises(InputError, match=r"no judgments; these do: .*irds:beir/nfcorpus/test"):
        read_qrels("irds:beir/nfcorpus")
    with pytest.raises(InputError, match="no such id"):
        read_topics("irds:beir/nfcorpuss")


def test_a_failure_halfway_is_not_a_short_collection(irds, register):
    def documents():
        yield irds.formats.GenericDoc("a", "fever")
        raise OSError("connection\nreset")

    with pytest.raises(ServiceError, match="OSError: connection reset"):
        list(read_documents(register(documents())))
