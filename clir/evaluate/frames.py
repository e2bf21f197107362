"""Runs as other libraries want them."""

from collections.abc import Mapping

import pandas as pd
from ir_measures import ScoredDoc

from clir.formats.runs import Scores, ranked


def to_ir_measures(run: Mapping[str, Scores]) -> list[ScoredDoc]:
    return [ScoredDoc(topic, *hit) for topic, scores in run.items() for hit in scores.items()]


def to_pandas(run: Mapping[str, Scores]) -> pd.DataFrame:
    """PyTerrier's columns `qid`, `docno`, `score` and `rank`, which counts from 0."""
    rows = [
        (topic, document, score, rank)
        for topic, scores in run.items()
        for rank, (document, score) in enumerate(ranked(scores))
    ]
    types = {"qid": str, "docno": str, "score": "float64", "rank": "int64"}
    return pd.DataFrame(rows, columns=list(types)).astype(types)
