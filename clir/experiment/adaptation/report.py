"""The tables of an adaptation study."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from clir.evaluate.compare import compare
from clir.evaluate.translation_scores import as_tokens, score_translations
from clir.experiment.adaptation.keys import Study
from clir.formats.tables import to_csv, to_latex, to_markdown, to_text
from clir.runtime.files import write_whole
from clir.translate.train.tuning import References


class Outcome(NamedTuple):
    """What one system did: its translations of each test set, and its retrieval by topic."""

    outputs: dict[str, list[str]]
    searches: dict[str, dict[str, dict[str, float]]]  # by topic set, measure and topic


class Figure(NamedTuple):
    """In percent. `p` tests the difference from the first step."""

    set: str
    step: str
    direction: str
    metric: str
    value: float
    low: float | None = None
    high: float | None = None
    p: float | None = None


def figures(
    study: Study, direction: str, tests: dict[str, References], outcomes: dict[str, Outcome]
) -> Iterator[Figure]:
    for name, rows in tests.items():
        references = [texts for _, texts in rows]
        if study.translate == "queries":
            references = [as_tokens(texts) for texts in references]
        systems = {step: outcome.outputs[name] for step, outcome in outcomes.items()}
        for step, scores in score_translations(systems, references, study.metrics).items():
            for metric, score in scores.items():
                yield Figure(name, step, direction, metric, *score[:4])
    first = next(iter(outcomes.values()))
    for step, outcome in outcomes.items():
        for name, measures in outcome.searches.items():
            for measure, values in measures.items():
                p = None if outcome is first else compare(values, first.searches[name][measure]).p
                yield Figure(name, step, direction, measure, 100 * fmean(values.values()), p=p)


def save_report(rows: list[Figure], folder: Path) -> str:
    """A table with a row for each set and step, and `figures.csv` with intervals and tests."""
    directions = list(dict.fromkeys(row.direction for row in rows))
    metrics = list(dict.fromkeys(row.metric for row in rows))
    values = {(row.set, row.step, row.direction, row.metric): row.value for row in rows}
    header = ["set", "step", *(f"{d} {m}" for m in metrics for d in (*directions, "mean"))]
    sets, steps = dict.fromkeys(r.set for r in rows), dict.fromkeys(r.step for r in rows)
    table = []
    for name in sets:
        for step in steps:
            cells = [name, step]
            for metric in metrics:
                found = [values.get((name, step, direction, metric)) for direction in directions]
                known = [value for value in found if value is not None]
                found.append(fmean(known) if known else None)
                cells += ["" if value is None else f"{value:.1f}" for value in found]
            table.append(cells)
    details = [[f"{x:.4f}" if isinstance(x, float) else x for x in row] for row in rows]
    texts = {"figures.csv": to_csv(Figure._fields, details)}
    for suffix, render in (("csv", to_csv), ("md", to_markdown), ("tex", to_latex)):
        texts[f"table.{suffix}"] = render(header, table)
    for name, text in texts.items():
        with write_whole(folder / name) as file:
            file.write(text)
    # The terminal gets a narrow table for each metric.
    width, blocks = len(directions) + 1, []
    for number, metric in enumerate(metrics):
        at = slice(2 + number * width, 2 + (number + 1) * width)
        shown = [[*cells[:2], *cells[at]] for cells in table if any(cells[at])]
        blocks.append(to_text([metric, "step", *directions, "mean"], shown))
    return "\n".join(blocks)
