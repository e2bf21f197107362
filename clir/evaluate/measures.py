"""Retrieval measures, equal to `trec_eval -c`."""

from collections.abc import Iterable
from typing import Any

import ir_measures


def evaluate(qrels: Any, run: Any, measures: Iterable[str]) -> dict[str, dict[str, float]]:
    parsed = {name: ir_measures.parse_measure(name) for name in measures}
    values = {measure: dict.fromkeys(qrels, 0.0) for measure in parsed.values()}
    for found in ir_measures.iter_calc(list(values), qrels, {t: d for t, d in run.items() if d}):
        values[found.measure][found.query_id] = found.value
    return {name: values[measure] for name, measure in parsed.items()}
