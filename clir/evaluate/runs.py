"""Several runs scored side by side, for `clir evaluate` and for notebooks."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

from clir.errors import InputError
from clir.evaluate.compare import check_test, compare
from clir.evaluate.measure_names import DEFAULT_MEASURES, parse_measures
from clir.evaluate.measures import Judgments, evaluate, is_count, missing_topics, summarise
from clir.evaluate.table import SCORE, TEST_COLUMNS, WHOLE, Record, Table, tested
from clir.formats.in_memory import qrels_of, run_of
from clir.formats.qrels import read_qrels
from clir.formats.runs import Scores, read_run
from clir.runtime.progress import log

if TYPE_CHECKING:
    import pandas as pd

ALL = "all"
# By measure, then by topic.
Values = Mapping[str, Mapping[str, float]]


def score_run(
    qrels: Judgments,
    run: Mapping[str, Scores],
    name: str,
    measures: Iterable[str],
    threshold: int = 1,
) -> dict[str, dict[str, float]]:
    """As `evaluate`, but it says if judged topics are missing, and refuses if all are."""
    if missing := missing_topics(qrels, run, name):
        message = "%s: %d of %d judged topics missing, scored as 0, such as %s"
        log.warning(message, name, len(missing), len(qrels), missing[0])
    return evaluate(qrels, run, measures, threshold=threshold)


@dataclass(frozen=True)
class Evaluation:
    values: Mapping[str, Values]  # by run
    baseline: str | None = None
    test: str = "wilcoxon"

    def tests(self, measure: str) -> dict[str, Record]:
        """For each run but the baseline."""
        if self.baseline is None:
            return {}
        reference = self.values[self.baseline][measure]
        others = {name: each for name, each in self.values.items() if name != self.baseline}
        family = [compare(each[measure], reference, self.test) for each in others.values()]
        return dict(zip(others, tested(family), strict=True))

    def table(self, per_topic: bool = False) -> Table:
        """The tests are of the first measure."""
        measures = list(next(iter(self.values.values())))
        tests, records = self.tests(measures[0]), []
        for name, values in self.values.items():
            for topic in values[measures[0]] if per_topic else ():
                records.append(
                    {"run": name, "topic": topic} | {m: values[m][topic] for m in values}
                )
            records.append({"run": name, "topic": ALL} | summarise(values) | tests.get(name, {}))
        columns: dict[str, Any] = dict.fromkeys(["run", *["topic"] * per_topic], str)
        columns |= {measure: WHOLE if is_count(measure) else SCORE for measure in measures}
        return Table(columns | ({} if self.baseline is None else TEST_COLUMNS), records)

    def as_json(self, per_topic: bool) -> dict[str, dict[str, Any]]:
        """Every measure is tested, and each is a family of its own."""
        results: dict[str, dict[str, Any]] = {
            name: {
                measure: {**values[measure], ALL: mean} if per_topic else mean
                for measure, mean in summarise(values).items()
            }
            for name, values in self.values.items()
        }
        for measure in next(iter(self.values.values())):
            for name, record in self.tests(measure).items():
                results[name].setdefault("p", record["p"])
                results[name].setdefault("tests", {})[measure] = record
        return results


def evaluate_runs(
    qrels: Any,
    runs: Mapping[str, Any],
    measures: Iterable[str] = DEFAULT_MEASURES,
    *,
    baseline: str | None = None,
    test: str = "wilcoxon",
    per_topic: bool = False,
    threshold: int = 1,
) -> "pd.DataFrame":
    """The table of `clir evaluate`. The judgments and each run are a file, a dict or a frame."""
    check_test(test)
    if not isinstance(runs, Mapping) or not runs:
        raise InputError('give the runs by name, as {"mine": run}')
    if baseline is not None and baseline not in runs:
        raise InputError(f"no run is called {baseline!r}; there are: {', '.join(map(str, runs))}")
    names = list(parse_measures([measures] if isinstance(measures, str) else measures))
    judged = read_qrels(qrels) if isinstance(qrels, str | PathLike) else qrels_of(qrels)
    values = {}
    for name, run in runs.items():
        scores = read_run(run) if isinstance(run, str | PathLike) else run_of(run)
        values[name] = score_run(judged, scores, str(name), names, threshold)
    return Evaluation(values, baseline, test).table(per_topic).to_pandas()
