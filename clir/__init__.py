"""Cross-lingual search: query translation, BM25 retrieval and reranking."""

import importlib
from typing import TYPE_CHECKING, Any

# Imported on first use, so that the command line starts without NumPy and Numba.
_EXPORTS = {
    "clir.context": ["QueryContext"],
    "clir.errors": ["ClirError"],
    "clir.evaluate.runs": ["evaluate_runs"],
    "clir.experiment.build": ["run_recipe"],
    "clir.experiment.run": ["run_experiment"],
    "clir.formats.in_memory": ["Run"],
    "clir.formats.qrels": ["read_qrels"],
    "clir.formats.runs": ["read_run", "write_run"],
    "clir.formats.topics": ["read_topics"],
    "clir.index.build": ["build_index"],
    "clir.index.reader": ["Index"],
    "clir.index.update": ["update_index"],
    "clir.plugins": ["plugin"],
    "clir.query": ["Clause", "Group", "Query"],
    "clir.rank.ranker": ["Hit", "Hits", "Ranker"],
    "clir.rerank.learners": ["Learner"],
    "clir.rerank.reranker": ["Reranker"],
    "clir.retrieval": ["Document", "Retriever"],
    "clir.search.searcher": ["Result", "Searcher"],
    "clir.search.strategies.strategy": ["Strategy"],
    "clir.translate.open": ["open_translator"],
    "clir.translate.train": ["train_translator"],
    "clir.translation": ["Hypothesis", "Translation", "Translator"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from clir.context import QueryContext as QueryContext
    from clir.errors import ClirError as ClirError
    from clir.evaluate.runs import evaluate_runs as evaluate_runs
    from clir.experiment.build import run_recipe as run_recipe
    from clir.experiment.run import run_experiment as run_experiment
    from clir.formats.in_memory import Run as Run
    from clir.formats.qrels import read_qrels as read_qrels
    from clir.formats.runs import read_run as read_run
    from clir.formats.runs import write_run as write_run
    from clir.formats.topics import read_topics as read_topics
    from clir.index.build import build_index as build_index
    from clir.index.reader import Index as Index
    from clir.index.update import update_index as update_index
    from clir.plugins import plugin as plugin
    from clir.query import Clause as Clause
    from clir.query import Group as Group
    from clir.query import Query as Query
    from clir.rank.ranker import Hit as Hit
    from clir.rank.ranker import Hits as Hits
    from clir.rank.ranker import Ranker as Ranker
    from clir.rerank.learners import Learner as Learner
    from clir.rerank.reranker import Reranker as Reranker
    from clir.retrieval import Document as Document
    from clir.retrieval import Retriever as Retriever
    from clir.search.searcher import Result as Result
    from clir.search.searcher import Searcher as Searcher
    from clir.search.strategies.strategy import Strategy as Strategy
    from clir.translate.open import open_translator as open_translator
    from clir.translate.train import train_translator as train_translator
    from clir.translation import Hypothesis as Hypothesis
    from clir.translation import Translation as Translation
    from clir.translation import Translator as Translator


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'clir' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
