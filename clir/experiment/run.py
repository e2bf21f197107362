"""Run an experiment: build what is stale, search, score and report."""

from pathlib import Path
from typing import Any

from clir.artefact import read_manifest
from clir.errors import ClirError, InputError
from clir.evaluate.table import Record
from clir.experiment import store
from clir.experiment.choosing import choose_by_cross_validation, choose_on_dev
from clir.experiment.keys import ExperimentRecipe, System
from clir.experiment.report import Outcome, Report
from clir.experiment.rows import Rows, table_rows
from clir.experiment.runner import Runner, Topics
from clir.plugins import Plugins
from clir.recipes.index import IndexRecipe
from clir.recipes.ranking_model import RankingModelRecipe
from clir.recipes.reranker import RerankerRecipe
from clir.recipes.sections import is_recipe, load_recipe, output_folder
from clir.recipes.translator.keys import TranslatorRecipe
from clir.recipes.vectors import VectorsRecipe
from clir.rerank.reranker import KIND
from clir.runtime.files import StrPath
from clir.runtime.progress import log
from clir.search.models import Models


def run_experiment(path: StrPath, *, check: bool = False, plugins: Any = ()) -> Report:
    """Bring the experiment's folder up to date. With `check`, insist on its expected scores.

    `plugins` are added to those that its recipes name.
    """
    recipe = load_recipe(path, ExperimentRecipe)
    if check and not any(system.expect for system in recipe.points):
        raise InputError("no system has an 'expect' key, so there is nothing to check", path)
    report = run_keys(recipe, output_folder(path), path, plugins)
    expected = {system.name: system.expect for system in report.rows.systems}
    if check and (missed := report.missed(expected, recipe.tolerance)):
        raise ClirError(f"{path}: {'; '.join(missed)}")
    return report


def run_keys(recipe: ExperimentRecipe, folder: Path, path: StrPath, plugins: Any) -> Report:
    """`path` is the file that holds the keys, for messages."""
    # Whatever can be refused quickly is refused before the long builds.
    store.check_folder(folder)
    given = Plugins([Plugins(plugins), *recipe.plugins])
    models = Models([given, *_read_model_recipes(recipe)])
    test = Topics.read(recipe.topics, recipe.translators)
    dev = None
    if recipe.dev:
        dev = Topics.read(recipe.dev, recipe.translators | recipe.dev.translators)
    runner = Runner(recipe, folder, models, given)
    index = models.retriever(runner.index(recipe.index), recipe.k1, recipe.b)
    rows = table_rows(recipe, index.analyzer.language, models.plugins, path)

    outcomes: dict[tuple[str, str], Outcome] = {}
    sweeps = []
    for system in rows.systems:
        found, records = _row(runner, rows, system, test, dev)
        outcomes |= {(system.name, language): outcome for language, outcome in found.items()}
        sweeps += records
    validation = {}
    if recipe.reranker:
        reranker = runner.reranker(recipe.reranker, recipe.k1, recipe.b)
        validation = read_manifest(reranker, KIND)["facts"].get("cross_validation", {})
    report = Report(rows, recipe.measures, recipe.test, outcomes, sweeps, validation)
    store.save_report(report, folder)
    log.info("Runs, tables and plots are in %s", folder)
    return report


def _row(
    runner: Runner, rows: Rows, system: System, test: Topics, dev: Topics | None
) -> tuple[dict[str, Outcome], list[Record]]:
    languages = rows.languages_of(system)
    if system.run:
        files = zip(languages, system.run.values(), strict=True)
        return {code: runner.outside_outcome(system, file, test) for code, file in files}, []
    if system.choose == "cross-validation":
        return choose_by_cross_validation(runner, system, rows.sweeps[system.name], languages, test)
    if system.choose and dev:
        return choose_on_dev(runner, system, rows.sweeps[system.name], languages, test, dev)
    paths = {code: store.run_path(runner.folder, system.slug, code) for code in languages}
    return {code: runner.outcome(system, code, test, path) for code, path in paths.items()}, []


def _read_model_recipes(recipe: ExperimentRecipe) -> list[Path]:
    """Read them all, so that a fault in the last shows at once. Returns their plug-ins."""
    plugins = []
    owners: list[ExperimentRecipe | System] = [recipe, *recipe.points]
    translators = {file for o in owners for name in o.translators.values() for file in name.paths()}
    for file in filter(is_recipe, sorted(translators)):
        load_recipe(file, TranslatorRecipe)
    for index in dict.fromkeys(o.index for o in owners if o.index and is_recipe(o.index)):
        load_recipe(index, IndexRecipe)
    for file in dict.fromkeys(o.reranker for o in owners if o.reranker and is_recipe(o.reranker)):
        plugins += load_recipe(file, RerankerRecipe).plugins
    for file in {o.ranking_model for o in owners if o.ranking_model and is_recipe(o.ranking_model)}:
        load_recipe(file, RankingModelRecipe)
    for system in recipe.points:
        if system.neural and system.neural.vectors and is_recipe(system.neural.vectors):
            load_recipe(system.neural.vectors, VectorsRecipe)
    return plugins
