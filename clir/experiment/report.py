"""The tables of an experiment."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from clir.errors import InputError
from clir.evaluate.compare import TESTS, TopicScores, average_by_topic, compare
from clir.evaluate.table import PERCENT, SCORE, TEST_COLUMNS, WHOLE, Format, Record, Table, tested
from clir.experiment.keys import System
from clir.experiment.rows import MEAN, Rows
from clir.formats.tables import to_text

if TYPE_CHECKING:
    import pandas as pd

JUDGED = "Judged@10"


class Outcome(NamedTuple):
    """How one run did on each judged topic."""

    scores: dict[str, dict[str, float]]  # by measure, then by topic
    oracle_ranks: dict[str, int]  # counted from 1; empty unless the run is an oracle's


@dataclass(frozen=True)
class Report:
    """The results of an experiment. Percentages and tests use the first of its measures."""

    rows: Rows
    measures: list[str]
    test: str
    outcomes: Mapping[tuple[str, str], Outcome]  # by system name and language
    # How each point did, for the sweeps that a row was chosen from.
    sweeps: Sequence[Record]
    # What the reranker's training found: P@10 by model and language, if it was cross-validated.
    cross_validation: Mapping[str, Mapping[str, float]]

    def scores(self, name: str, measure: str, language: str = MEAN) -> TopicScores:
        """A system's score on each topic, in one language or averaged over its languages."""
        if (name, language) in self.outcomes:
            return self.outcomes[name, language].scores[measure]
        found = [o.scores[measure] for (system, _), o in self.outcomes.items() if system == name]
        # A monolingual row, or one run for all languages, stands beside the rows of each language.
        known = (MEAN, self.rows.collection_language, *self.rows.languages)
        is_partial = any(s.name == name and self.rows.is_partial(s) for s in self.rows.systems)
        if not found or language not in known or (is_partial and language != MEAN):
            raise KeyError((name, language))
        return average_by_topic(found)

    def mean(self, name: str, measure: str, language: str = MEAN) -> float:
        return fmean(self.scores(name, measure, language).values())

    def missed(self, expected: Mapping[str, Mapping[str, float]], tolerance: float) -> list[str]:
        """`expected` has scores by system and measure."""
        known = {(system.name, m) for system in self.rows.systems for m in self.measures}
        wanted = [(name, m, score) for name, own in expected.items() for m, score in own.items()]
        for name, measure, _ in wanted:
            if (name, measure) not in known:
                raise InputError(f"expect: the table has no {measure} for '{name}'")
        return [
            f"'{name}' has {measure} {found:.4f}, not {score} ± {tolerance}"
            for name, measure, score in wanted
            if abs((found := self.mean(name, measure)) - score) > tolerance
        ]

    def to_pandas(self, table: str = "table") -> "pd.DataFrame":
        """One of the tables, by the name of its files, with unrounded numbers."""
        tables = self.tables() | {"by-topic": self.by_topic()}
        if table not in tables:
            raise InputError(f"no table is called {table!r}; choose from {', '.join(tables)}")
        return tables[table].to_pandas()

    def tables(self) -> dict[str, Table]:
        sweeps = _text("system", "setting", "topics") | {"score": SCORE} | _text("chosen")
        rerankers = [{"model": name, **scores} for name, scores in self.cross_validation.items()]
        languages = dict.fromkeys(next(iter(self.cross_validation.values()), ()), SCORE)
        return {
            "table": self.table(),
            "summary": self.summary(),
            "sweeps": Table(sweeps, self.sweeps),
            "cross-validation": Table(_text("model") | languages, rerankers),
        }

    def table(self) -> Table:
        """Every measure and test, for each language and for their mean."""
        records, measure, baseline = [], self.measures[0], self.rows.baseline
        families: dict[str, list[tuple[Record, System, str]]] = {}
        for language, system in self._cells():
            record: Record = {"language": language, "system": system.name}
            record |= {m: self.mean(system.name, m, language) for m in self.measures}
            record["% of mono"] = self._percent(system, language)
            record["% judged"] = 100 * self.mean(system.name, JUDGED, language)
            records.append(record)
            if system != baseline:
                # Monolingual rows are tested against the baseline's mean, so they join that family.
                family = language if language in self._columns() else self._columns()[-1]
                families.setdefault(family, []).append((record, system, language))
        for members in families.values():
            comparisons = [
                compare(
                    self.scores(system.name, measure, code),
                    self.scores(baseline.name, measure, code),
                    self.test,
                )
                for _, system, code in members
            ]
            for (record, _, _), columns in zip(members, tested(comparisons), strict=True):
                record |= columns
        columns = _text("language", "system") | dict.fromkeys(self.measures, SCORE)
        return Table(columns | {"% of mono": PERCENT, "% judged": PERCENT} | TEST_COLUMNS, records)

    def summary(self) -> Table:
        """Systems by languages: percent of monolingual, or the score if there is no such run."""
        cells = {(system.name, language) for language, system in self._cells()}
        records = [
            {"system": system.name}
            | {
                language: self._percent(system, language)
                or self.mean(system.name, self.measures[0], language)
                for language in self._columns()
                if (system.name, language) in cells or self._is_monolingual(system)
            }
            for system in self.rows.systems
        ]
        show = PERCENT if self._monolingual_score() else SCORE
        return Table(_text("system") | dict.fromkeys(self._columns(), show), records)

    def by_topic(self) -> Table:
        measures = [*self.measures, JUDGED]
        records = [
            {"language": language, "system": name, "topic": topic}
            | {measure: outcome.scores[measure][topic] for measure in measures}
            | {"oracle rank": outcome.oracle_ranks.get(topic)}
            for (name, language), outcome in self.outcomes.items()
            for topic in outcome.scores[JUDGED]
        ]
        columns = _text("language", "system", "topic") | dict.fromkeys(measures, SCORE)
        return Table(columns | {"oracle rank": WHOLE}, records)

    def __str__(self) -> str:
        measure, baseline = self.measures[0], self.rows.baseline.name
        texts = {name: to_text(*table.cells()) for name, table in self.tables().items()}
        tests = f"Wins, ties, losses and {TESTS[self.test].title} p: {measure} against {baseline}"
        text = f"{texts['table']}{len(self.scores(baseline, measure))} topics. {tests}.\n"
        if self.sweeps:
            text += f"\n{measure} of each setting that a row was chosen from\n{texts['sweeps']}"
        if self.cross_validation:
            text += "\nP@10 of rerankers, cross-validated on their training topics\n"
            text += texts["cross-validation"]
        if len(self.rows.languages) > 1:
            unit = " as percent of monolingual" if self._monolingual_score() else ""
            text += f"\n{measure}{unit}\n{texts['summary']}"
        return text

    def _columns(self) -> list[str]:
        languages = self.rows.languages
        return [*languages, MEAN] if len(languages) > 1 else languages

    def _is_monolingual(self, system: System) -> bool:
        return self.rows.languages_of(system) == [self.rows.collection_language]

    def _cells(self) -> Iterator[tuple[str, System]]:
        rows = self.rows
        yield from ((rows.collection_language, s) for s in rows.systems if self._is_monolingual(s))
        for language in self._columns():
            for system in rows.systems:
                is_whole = language == MEAN and not rows.is_partial(system)
                has_row = is_whole or language in rows.languages_of(system)
                if has_row and not self._is_monolingual(system):
                    yield language, system

    def _monolingual_score(self) -> float:
        reference = self.rows.monolingual
        return self.mean(reference.name, self.measures[0]) if reference else 0.0

    def _percent(self, system: System, language: str) -> float | None:
        whole = self._monolingual_score()
        return 100 * self.mean(system.name, self.measures[0], language) / whole if whole else None


def _text(*columns: str) -> dict[str, Format]:
    return dict.fromkeys(columns, str)
