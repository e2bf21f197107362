"""A suite: the same systems on several sets of topics, in one table."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import ConfigDict, Field

from clir.errors import ClirError, InputError
from clir.evaluate.compare import Comparison, compare
from clir.experiment import store
from clir.experiment.keys import ExperimentRecipe
from clir.experiment.report import Report
from clir.experiment.run import run_keys
from clir.formats.tables import to_text
from clir.recipes.sections import Section, check_recipe, filled, load_recipe, output_folder
from clir.runtime.files import StrPath, write_whole
from clir.runtime.progress import stage

PLACEHOLDER = "{collection}"
LEVEL = 0.05


class Set(Section):
    """Its other keys are an experiment's, and replace those of the suite."""

    model_config = ConfigDict(extra="allow")

    name: str = Field(pattern=r"^\w[\w -]*$", max_length=100)
    collection: str = ""
    # By system, then by measure.
    expect: dict[str, dict[str, float]] = {}


class Suite(Section):
    """Its other keys are an experiment's, for all its sets."""

    model_config = ConfigDict(extra="allow")

    kind: Literal["suite"]
    sets: list[Set] = Field(min_length=1)
    # For a system, those that must not beat it significantly on any set.
    not_below: dict[str, list[str]] = {}


class Column(NamedTuple):
    set: Set
    report: Report
    measure: str

    @property
    def name(self) -> str:
        return f"{self.set.name} {self.measure}"

    def has(self, *systems: str) -> bool:
        return {system.name for system in self.report.rows.systems} >= {*systems}

    def comparison(self, system: str, other: str) -> Comparison:
        scores = (self.report.scores(name, self.measure) for name in (system, other))
        return compare(next(scores), next(scores), self.report.test)

    def cell(self, system: str) -> str:
        """Marked if it differs significantly from the baseline."""
        if not self.has(system):
            return ""
        found = self.comparison(system, self.report.rows.baseline.name)
        mark = "" if found.p >= LEVEL else " +" if found.change > 0 else " -"
        return f"{self.report.mean(system, self.measure):.3f}{mark}"


def run_suite(path: StrPath, *, check: bool = False, plugins: Any = ()) -> str:
    """Bring the suite's folder up to date, and return its table as text."""
    suite, folder = load_recipe(path, Suite), output_folder(path)
    experiments = [_experiment(suite, each, path) for each in suite.sets]
    if len({_folder(folder, each) for each in suite.sets}) < len(suite.sets):
        raise InputError("sets: two have the same name", path)
    named = {*suite.not_below, *chain.from_iterable(suite.not_below.values())}
    expects = any(each.expect for each in suite.sets) or any(
        system.expect for recipe in experiments for system in recipe.points
    )
    if check and not (expects or any(suite.not_below.values())):
        raise InputError("there is no 'expect' or 'not_below', so there is nothing to check", path)
    store.check_folder(folder)
    store.claim_folder(folder)
    columns, faults = [], []
    for each, recipe in zip(suite.sets, experiments, strict=True):
        with stage(each.name):
            report = run_keys(recipe, _folder(folder, each), path, plugins)
        columns += [Column(each, report, measure) for measure in recipe.measures]
        expected = {system.name: system.expect for system in report.rows.systems} | each.expect
        with _naming(each, path):
            faults += [f"{each.name}: {f}" for f in report.missed(expected, recipe.tolerance)]
    systems = list(dict.fromkeys(s.name for column in columns for s in column.report.rows.systems))
    if unknown := named - {*systems}:
        raise InputError(f"not_below: no system is called '{min(unknown)}'", path)
    header = ["system", *(column.name for column in columns)]
    rows = [[system, *(column.cell(system) for column in columns)] for system in systems]
    for suffix, render in store.RENDERERS.items():
        with write_whole(folder / f"table.{suffix}") as file:
            file.write(render(header, rows))
    below = [line for column in columns for line in _below(suite, column)]
    if check and (faults or below):
        raise ClirError(f"{path}: {'; '.join(faults + below)}")
    baselines = {column.set.name: column.report.rows.baseline.name for column in columns}
    baseline, *others = dict.fromkeys(baselines.values())
    if others:
        baseline = ", ".join(f"{system} ({name})" for name, system in baselines.items())
    notes = [f"+ and - mark a difference from {baseline} at p < {LEVEL}.", *below]
    return to_text(header, rows) + "\n".join(notes)


def _experiment(suite: Suite, own: Set, path: StrPath) -> ExperimentRecipe:
    keys = {"kind": "experiment"} | (suite.model_extra or {}) | (own.model_extra or {})
    with _naming(own, path):
        return check_recipe(filled(keys, PLACEHOLDER, own.collection), ExperimentRecipe, path)


@contextmanager
def _naming(own: Set, path: StrPath) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"set {own.name!r}: {error.problem}", path) from None


def _folder(suite: Path, own: Set) -> Path:
    return suite / re.sub(r"\W+", "-", own.name.lower())


def _below(suite: Suite, column: Column) -> list[str]:
    pairs = [(system, other) for system, others in suite.not_below.items() for other in others]
    found = {pair: column.comparison(*pair) for pair in pairs if column.has(*pair)}
    return [
        f"{column.name}: '{system}' is below '{other}' (p = {each.p:.3f})"
        for (system, other), each in found.items()
        if each.change < 0 and each.p < LEVEL
    ]
