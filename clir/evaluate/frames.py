"""Runs as other libraries want them."""

from typing import Any

import pandas as pd
from ir_measures import ScoredDoc

from clir.formats.in_memory import Run, run_of


def to_ir_measures(run: Any) -> list[ScoredDoc]:
    return [ScoredDoc(topic, *hit) for topic, hits in run_of(run).items() for hit in hits.items()]


def to_pandas(run: Any) -> pd.DataFrame:
    """PyTerrier's columns `qid`, `docno`, `score` and `rank`, which counts from 0."""
    return Run(run).to_pandas()
