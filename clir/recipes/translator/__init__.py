"""Builds a translation recipe: training if its data changed, then terminology and tuning."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from clir.artefact import build_artefact, is_current, read_manifest
from clir.errors import ArtefactError, InputError
from clir.names import POOL, is_url, pool_members
from clir.recipes.index import ensure_index
from clir.recipes.sections import is_recipe, load_recipe, output_folder
from clir.recipes.translator.keys import TranslatorRecipe
from clir.runtime.files import StrPath, fingerprint
from clir.runtime.progress import log, stage
from clir.translate.system import KIND, System

# The keys whose change needs no retraining.
FINISHING = ("terminology", "recovery", "tuning", "sentence_tuning")
Trainer = Callable[[TranslatorRecipe], System]


def ensure_translator(path: StrPath, _waiting: tuple[Path, ...] = ()) -> Path | str:
    """The translator that `path` names: a recipe's, built if stale, or a finished one as it is."""
    if members := pool_members(path):
        return POOL.join(str(ensure_translator(member, _waiting)) for member in members)
    if not is_recipe(path):
        return str(path) if is_url(path) else Path(path)
    if Path(path).resolve() in _waiting:
        raise InputError("needs its own translator in order to be built", path)
    recipe, out = load_recipe(path, TranslatorRecipe), output_folder(path)
    build_translator(with_helpers_built(recipe, (*_waiting, Path(path).resolve())), out)
    return out


def with_helpers_built(
    recipe: TranslatorRecipe, waiting: tuple[Path, ...] = ()
) -> TranslatorRecipe:
    """The recipe with artefacts in place of the other recipes that it names."""

    def built(section: Any, key: str, ensure: Callable[[Any], Any]) -> Any:
        if section is None or getattr(section, key) is None:
            return section
        return section.model_copy(update={key: ensure(getattr(section, key))})

    translator = partial(ensure_translator, _waiting=waiting)
    return recipe.model_copy(
        update={
            "selection": built(recipe.selection, "translator", translator),
            "synthetic": built(recipe.synthetic, "translator", translator),
            "tuning": [built(each, "index", ensure_index) for each in recipe.tuning],
            "sentence_tuning": [built(t, "index", ensure_index) for t in recipe.sentence_tuning],
        }
    )


def recipe_settings(recipe: TranslatorRecipe) -> dict[str, Any]:
    """What the system depends on, with each file as its name and a digest of its content."""
    training = describe(recipe)
    finishing = {key: training.pop(key) for key in FINISHING}
    for key in ("held_out", "development"):
        if tuning := getattr(recipe, key):
            training[key] = describe([tuning.pairs, tuning.topics, tuning.like, tuning.size])
    return {"training": training, "finishing": finishing}


def describe(value: Any) -> Any:
    match value:
        case Path():
            return f"{value.name} {fingerprint(value)}"
        case BaseModel():
            return describe(dict(value))
        case dict():
            return {key: describe(each) for key, each in value.items()}
        case list():
            return [describe(each) for each in value]
    return value


def build_translator(recipe: TranslatorRecipe, out: Path, train: Trainer | None = None) -> None:
    settings = recipe_settings(recipe)
    if is_current(out, KIND, settings):
        log.debug("%s is up to date", out)
        return
    from clir.recipes.translator.training import train_system
    from clir.recipes.translator.tuning import prepare
    from clir.translate.adapt.terminology import KINDS, RECOVERY, terminology_arrays

    # Read first, so that a faulty file does not cost a training run.
    passes = [None if tuning.like else prepare(recipe, tuning, []) for _, tuning in recipe.tunings]
    terminology = terminology_arrays(
        recipe.source,
        recipe.target,
        **dict(recipe.terminology),
        reverse=recipe.reverse,
        encoding=recipe.encoding,
    )
    with stage(f"Building {out}"), build_artefact(out, KIND, settings) as writer:
        system = _already_trained(out, settings) or (train or train_system)(recipe)
        extras = {key: array for key, array in system.extras.items() if not key.startswith(KINDS)}
        facts = {**system.facts, RECOVERY: recipe.recovery}
        system = replace(system, weights={}, extras=extras | terminology, facts=facts)
        for (name, tuning), ready in zip(recipe.tunings, passes, strict=True):
            with stage(f"Tuning the {name} weights to {tuning.metric}"):
                system = (ready or prepare(recipe, tuning, facts["held_out"])).run(system, name)
        system.write(writer)


def _already_trained(out: Path, settings: dict[str, Any]) -> System | None:
    with suppress(ArtefactError):
        if read_manifest(out, KIND)["settings"].get("training") == settings["training"]:
            system = System.open(out)
            log.info("Keeping the tables and language models of %s", out)
            return system
    return None
