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
from clir.recipes.index import ensure_index
from clir.recipes.sections import is_recipe, load_recipe, output_folder, refuse_undoing
from clir.recipes.translator.keys import TranslatorRecipe
from clir.runtime.files import StrPath, fingerprint
from clir.runtime.progress import log, stage
from clir.runtime.source_code import code_digest
from clir.translate.names import TranslatorName, parse_translator
from clir.translate.system import ALLOWED_METHODS, KIND, System, was_tuned_afterwards

# The keys whose change needs no retraining.
FINISHING = ("terminology", "recovery", "tuning", "sentence_tuning")
Trainer = Callable[[TranslatorRecipe], System]


def ensure_translator(
    name: StrPath | TranslatorName, _waiting: tuple[Path, ...] = ()
) -> TranslatorName:
    """The name with a system in place of each recipe in it, built if stale."""

    def built(path: StrPath) -> StrPath:
        if not is_recipe(path):
            return path
        if Path(path).resolve() in _waiting:
            raise InputError("needs its own translator in order to be built", path)
        recipe, out = load_recipe(path, TranslatorRecipe), output_folder(path)
        if was_tuned_afterwards(out):
            refuse_undoing("tuned by clir tune", path)
        build_translator(with_helpers_built(recipe, (*_waiting, Path(path).resolve())), out)
        return out

    return parse_translator(name).relocated(built)


def with_helpers_built(
    recipe: TranslatorRecipe, waiting: tuple[Path, ...] = ()
) -> TranslatorRecipe:
    """The recipe with artefacts in place of the other recipes that it names."""

    def built(section: Any, key: str, ensure: Callable[[Any], Any]) -> Any:
        named = section and dict(section)[key]
        return section.model_copy(update={key: ensure(named)}) if named else section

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
    for key, tuning in ("held_out", recipe.held_out), ("development", recipe.development):
        if tuning:
            training[key] = describe([tuning.pairs, tuning.topics, tuning.like, tuning.size])
    training["code"] = code_digest(__name__)
    return {"training": training, "finishing": finishing}


def describe(value: Any) -> Any:
    match value:
        case Path():
            return f"{value.name} {fingerprint(value)}"
        case TranslatorName():
            return [*value.settings(), *describe(value.files())]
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
    from clir.recipes.translator.training import train_recipe
    from clir.recipes.translator.tuning import prepare
    from clir.translate.adapt.terminology import KINDS, terminology_arrays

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
        system = _already_trained(out, settings) or (train or train_recipe)(recipe)
        extras = {key: array for key, array in system.extras.items() if not key.startswith(KINDS)}
        facts = {**system.facts, ALLOWED_METHODS: recipe.recovery}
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
