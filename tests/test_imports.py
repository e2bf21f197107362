"""The names that released manuals show."""

from pkgutil import resolve_name

import pytest

import clir

RELEASED = """
    clir:Searcher clir:ClirError clir.evaluate.frames:to_ir_measures clir.evaluate.frames:to_pandas
    clir.evaluate.measures:evaluate clir.evaluate.measures:summarise clir.evaluate.translation:Per
    clir.experiment.demo:Demo clir.experiment.run:run_experiment clir.formats.topics:read_topics
    clir.formats.parallel:read_parallel clir.index.build:build_index clir.index.reader:Index
    clir.index.update:update_index clir.jit:kernel clir.neural.ranker:NeuralRanker.open
    clir.query:Clause clir.query:Group clir.query:Query clir.rerank.features:GROUPS
    clir.retrieval:Retriever clir.translation:Translator clir.translate.mert:tune
    clir.translate.adapt.sentences:SentenceTranslator clir.translate.align:align_words
    clir.translate.combine:interpolate clir.translate.combine:prune
    clir.translate.corpus:encode_pairs clir.translate.decode.span_option:SpanOption
    clir.translate.open:open_decoder clir.translate.open:open_translator
    clir.translate.phrases:extract_table clir.translate.table_text:write_table
    clir.translate.train:Tuning clir.translate.train:train_translator
    clir.translate.vocabulary:WordIds clir.translate.recover.recovery:Recovery
"""


@pytest.mark.parametrize("name", RELEASED.split())
def test_a_released_name_still_imports(name):
    assert resolve_name(name)


@pytest.mark.parametrize("name", clir.__all__)
def test_an_export_is_not_hidden_by_a_module(name):
    assert callable(getattr(clir, name))
