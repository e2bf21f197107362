"""The tables of an experiment."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from clir.evaluate.compare import TopicScores, average_by_topic, compare
from clir.experiment.keys import System
from clir.experiment.rows import Rows
from clir.formats.tables import to_text

JUDGED = "Judged@10"
MEAN = "mean"


class Outcome(NamedTuple):
    """How one run did on each judged topic."""

    scores: dict[str, dict[str, float]]  # by measure, then by topic
    oracle_ranks: dict[str, int]  # counted from 1; empty unless the run is an oracle's


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Report:
    """The results of an experiment. Percentages and tests use the first of its measures."""

    rows: Rows
    measures: list[str]
    outcomes: Mapping[tuple[str, str], Outcome]  # by system name and language
    # What the reranker's training found: P@10 by model and language, if it was cross-validated.
    cross_validation: Mapping[str, Mapping[str, float]]

    def scores(self, name: str, measure: str, language: str = MEAN) -> TopicScores:
        """A system's score on each topic, in one language or averaged over its languages."""
        if (name, language) in self.outcomes:
            return self.outcomes[name, language].scores[measure]
        found = [o.scores[measure] for (system, _), o in self.outcomes.items() if system == name]
        # A monolingual row stands beside the rows of every language.
        if not found or language not in (MEAN, self.rows.collection_language, *self.rows.languages):
            raise KeyError((name, language))
        return average_by_topic(found)

    def mean(self, name: str, measure: str, language: str = MEAN) -> float:
        return fmean(self.scores(name, measure, language).values())

    def table(self) -> Table:
        """Every measure and test, for each language and for their mean."""
        header = ["language", "system", *self.measures, "% of mono", "% judged"]
        lines = [self._line(system, language) for language, system in self._cells()]
        return Table([*header, "wins", "ties", "losses", "p"], lines)

    def summary(self) -> Table:
        """Systems by languages: percent of monolingual, or the score if there is no such run."""
        lines = [
            [system.name]
            + [
                self._percent(system, language)
                or f"{self.mean(system.name, self.measures[0], language):.4f}"
                for language in self._columns()
            ]
            for system in self.rows.systems
        ]
        return Table(["system", *self._columns()], lines)

    def by_topic(self) -> Table:
        measures = [*self.measures, JUDGED]
        lines = [
            [language, name, topic]
            + [f"{outcome.scores[measure][topic]:.4f}" for measure in measures]
            + [str(outcome.oracle_ranks.get(topic, ""))]
            for (name, language), outcome in self.outcomes.items()
            for topic in outcome.scores[JUDGED]
        ]
        return Table(["language", "system", "topic", *measures, "oracle rank"], lines)

    def cross_validation_table(self) -> Table:
        languages = list(next(iter(self.cross_validation.values()), ()))
        lines = [
            [model, *(f"{scores[language]:.4f}" for language in languages)]
            for model, scores in self.cross_validation.items()
        ]
        return Table(["model", *languages], lines)

    def __str__(self) -> str:
        measure, baseline = self.measures[0], self.rows.baseline.name
        topics = len(self.scores(baseline, measure))
        text = to_text(*self.table())
        text += (
            f"{topics} topics. Wins, ties, losses and Wilcoxon p: {measure} against {baseline}.\n"
        )
        if self.cross_validation:
            text += "\nP@10 of rerankers, cross-validated on their training topics\n"
            text += to_text(*self.cross_validation_table())
        if len(self.rows.languages) > 1:
            unit = " as percent of monolingual" if self._monolingual_score() else ""
            text += f"\n{measure}{unit}\n{to_text(*self.summary())}"
        return text

    def _columns(self) -> list[str]:
        languages = self.rows.languages
        return [*languages, MEAN] if len(languages) > 1 else languages

    def _cells(self) -> Iterator[tuple[str, System]]:
        systems = self.rows.systems
        yield from (
            (self.rows.collection_language, s) for s in systems if s.queries == "monolingual"
        )
        for language in self._columns():
            yield from ((language, s) for s in systems if s.queries != "monolingual")

    def _line(self, system: System, language: str) -> list[str]:
        line = [language, system.name]
        line += [f"{self.mean(system.name, measure, language):.4f}" for measure in self.measures]
        line += [self._percent(system, language)]
        line += [f"{100 * self.mean(system.name, JUDGED, language):.1f}"]
        if system == self.rows.baseline:
            return [*line, "", "", "", ""]
        *counts, p = compare(
            self.scores(system.name, self.measures[0], language),
            self.scores(self.rows.baseline.name, self.measures[0], language),
        )
        return [*line, *map(str, counts), f"{p:.4f}" if p >= 0.0001 else f"{p:.0e}"]

    def _monolingual_score(self) -> float:
        reference = self.rows.monolingual
        return self.mean(reference.name, self.measures[0]) if reference else 0.0

    def _percent(self, system: System, language: str) -> str:
        if not (whole := self._monolingual_score()):
            return ""
        return f"{100 * self.mean(system.name, self.measures[0], language) / whole:.1f}"
