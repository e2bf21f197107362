"""Build any kind of recipe."""

from typing import Any

from clir.errors import InputError
from clir.recipes.sections import output_folder, read_toml
from clir.runtime.files import StrPath

KINDS = (
    "index",
    "translator",
    "reranker",
    "ranking model",
    "vectors",
    "experiment",
    "suite",
    "adaptation",
)


def run_recipe(path: StrPath, *, check: bool = False, plugins: Any = ()) -> str:
    """Bring a recipe's folder up to date. Returns its tables, or the path of its artefact.

    With `check`, an experiment must reach the scores that its recipe expects.
    """
    kind = read_toml(path).get("kind")
    if kind not in KINDS:
        raise InputError(f'begin the recipe with kind = "...", one of: {", ".join(KINDS)}', path)
    if check and kind not in ("experiment", "suite"):
        raise InputError("only an experiment or a suite has expected scores to check", path)
    match kind:
        case "experiment":
            from clir.experiment.run import run_experiment

            return str(run_experiment(path, check=check, plugins=plugins)).rstrip("\n")
        case "suite":
            from clir.experiment.suite import run_suite

            return run_suite(path, check=check, plugins=plugins)
        case "ranking model":
            from clir.recipes.ranking_model import cross_validation_text, ensure_ranking_model

            out = ensure_ranking_model(path, plugins)
            return f"{cross_validation_text(out)}{out}"
        case "adaptation":
            from clir.experiment.adaptation import run_study

            return run_study(path).rstrip("\n")
        case "index":
            from clir.recipes.index import ensure_index

            ensure_index(path)
        case "translator":
            from clir.recipes.translator import ensure_translator

            ensure_translator(path)
        case "reranker":
            from clir.recipes.reranker import ensure_reranker

            ensure_reranker(path, plugins)
        case "vectors":
            from clir.recipes.vectors import ensure_vectors

            ensure_vectors(path)
    return str(output_folder(path))
