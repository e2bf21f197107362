"""Run an experiment: build what is stale, search, score and report."""

from clir.errors import ClirError, InputError
from clir.experiment import store
from clir.experiment.keys import ExperimentRecipe
from clir.experiment.models import check_model_recipes
from clir.experiment.report import Report
from clir.experiment.rows import plan_rows
from clir.experiment.runner import Runner
from clir.index.open import index_files, open_retriever
from clir.recipes.index import ensure_engine
from clir.recipes.sections import load_recipe, output_folder
from clir.runtime.files import StrPath
from clir.runtime.progress import log


def run_experiment(path: StrPath, *, check: bool = False) -> Report:
    """Bring the experiment's folder up to date. With `check`, insist on its expected scores."""
    recipe, folder = load_recipe(path, ExperimentRecipe), output_folder(path)
    if check and not any(system.expect for system in recipe.systems):
        raise InputError("no system has an 'expect' key, so there is nothing to check", path)
    # Whatever can be refused quickly is refused before the long builds.
    store.check_folder(folder)
    check_model_recipes(recipe)
    qrels = recipe.topics.judgments()
    topics = {code: recipe.topics.texts_to_score(code, qrels) for code in recipe.topics.files}
    location = ensure_engine(recipe.index)
    index = open_retriever(location, recipe.k1, recipe.b)
    rows = plan_rows(recipe, index.analyzer.language, path)

    runner = Runner(recipe, index, index_files(location), topics, qrels, folder)
    runs = [(system, language) for system in rows.systems for language in rows.languages_of(system)]
    outcomes = {
        (system.name, language): runner.outcome(system, language) for system, language in runs
    }
    validation = runner.models.cross_validation(recipe.reranker) if recipe.reranker else {}
    report = Report(rows, recipe.measures, outcomes, validation)
    store.save_report(report, folder)
    log.info("Runs, tables and plots are in %s", folder)
    if check and (missed := _missed(report, recipe.tolerance)):
        raise ClirError(f"{path}: {'; '.join(missed)}")
    return report


def _missed(report: Report, tolerance: float) -> list[str]:
    return [
        f"'{system.name}' has {measure} {found:.4f}, not {expected} ± {tolerance}"
        for system in report.rows.systems
        for measure, expected in system.expect.items()
        if abs((found := report.mean(system.name, measure)) - expected) > tolerance
    ]
