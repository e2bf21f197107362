"""The recipe of a ranking model."""

import shutil
from pathlib import Path
from typing import Any, Literal

from clir.artefact import build_artefact, is_current, read_manifest
from clir.errors import InputError
from clir.evaluate.table import SCORE, Table
from clir.formats.tables import to_text
from clir.hub import model_files
from clir.neural.models import CrossEncoder
from clir.neural.ranker import NeuralRanker
from clir.neural.vectors import Vectors, build_vectors, vectors_are_current
from clir.plugins import Plugins
from clir.rank.model import KIND, SHIPPED, shipped_model
from clir.recipes.sections import ModelName, is_recipe, load_recipe, output_folder
from clir.recipes.training import COLLECTIONS, TrainingRecipe, TrainingTopics
from clir.retrieval import Retriever
from clir.runtime.files import StrPath
from clir.runtime.progress import log, stage
from clir.runtime.source_code import code_digest
from clir.search.models import Models
from clir.search.ranking_training import train_ranking_model


class RankingModelRecipe(TrainingRecipe):
    kind: Literal["ranking model"]
    start: Literal["shipped", "nothing"] = "shipped"
    encoder: ModelName | None = None
    cross_encoder: ModelName | None = None
    ablate_signals: bool = False


def ensure_ranking_model(path: StrPath, plugins: Any = ()) -> Path:
    """The model that `path` names: a recipe's, built if stale, or a finished one as it is."""
    if not is_recipe(path):
        return Path(path)
    recipe, out = load_recipe(path, RankingModelRecipe), output_folder(path)
    training = TrainingTopics(recipe, Models([*recipe.plugins, Plugins(plugins)]), path)
    start = shipped_model() if recipe.start == "shipped" else None
    inputs = [*training.inputs, *model_files(recipe.encoder), *model_files(recipe.cross_encoder)]
    inputs += [SHIPPED] if start else []
    settings = recipe.model_dump(include={"start", "encoder", "cross_encoder", "ablate_signals"})
    settings |= training.settings | {"plugins": training.editions, "code": code_digest(__name__)}
    if all(training.editions.values()) and is_current(out, KIND, settings, inputs):
        log.debug("%s is up to date", out)
        return out
    with stage(f"Building {out}"), build_artefact(out, KIND, settings, inputs) as writer:
        topics = [*training.judged(), *training.made(out)]
        cross_encoder = CrossEncoder(recipe.cross_encoder) if recipe.cross_encoder else None
        rankers = {
            index: NeuralRanker(_vectors(index, recipe.encoder, out), cross_encoder)
            for index in dict.fromkeys(topic.context.retriever for topic in topics)
        }
        options = {"validate": recipe.cross_validate, "ablate": recipe.ablate_signals}
        model, folds, scores = train_ranking_model(topics, rankers.__getitem__, start, **options)
        model.save(writer, folds)
        writer.facts |= {"topics": len(topics), "cross_validation": scores}
        used = {index.folder for index in rankers}
        used |= {ranker.vectors.artefact.place for ranker in rankers.values() if ranker.vectors}
        for stale in {*(out / COLLECTIONS).resolve().glob("*")} - used:
            shutil.rmtree(stale)
    return out


def cross_validation_text(folder: Path) -> str:
    """Empty if the model was not cross-validated."""
    scores = read_manifest(folder, KIND)["facts"]["cross_validation"]
    sets = dict.fromkeys((name for row in scores.values() for name in row), SCORE)
    table = Table(
        {"nDCG@10": str} | sets, [{"nDCG@10": name} | row for name, row in scores.items()]
    )
    return to_text(*table.cells()) if scores else ""


def _vectors(index: Retriever, encoder: str | None, out: Path) -> Vectors | None:
    """They are kept inside the model's folder, so a refit need not encode again."""
    if not encoder:
        return None
    if not index.folder:
        raise InputError("an encoder needs indexes made by clir index")
    arguments = index.folder, out / COLLECTIONS / f"vectors-{index.version}", encoder
    if not vectors_are_current(*arguments):
        build_vectors(*arguments)
    return Vectors(arguments[1])
