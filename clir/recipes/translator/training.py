"""The untuned system of a translation recipe."""

from dataclasses import fields

from clir.recipes.translator.data import RecipeText
from clir.recipes.translator.keys import TranslatorRecipe
from clir.recipes.translator.tuning import tuning_pairs
from clir.runtime.progress import stage
from clir.translate.phrases import PhraseSettings
from clir.translate.system import System
from clir.translate.train.stages import Memo, Settings, train_system
from clir.translate.train.tuning import References


def train_recipe(recipe: TranslatorRecipe, memo: Memo | None = None) -> System:
    with stage("Reading"):
        text = RecipeText(recipe)
    if recipe.held_out:
        with stage("Choosing pairs to tune on"):
            text.hold_out(recipe.held_out)
    if recipe.selection:
        with stage("Selecting"):
            text.select(recipe.selection)
    development: References = []
    if fit_to := recipe.development:
        development = text.held_out if fit_to.like else tuning_pairs(recipe, fit_to)
    tables = recipe.tables
    phrases = tables.model_dump(include={f.name for f in fields(PhraseSettings)}, exclude_none=True)
    settings = Settings(
        recipe.source,
        recipe.target,
        recipe.reverse,
        recipe.language_models.order,
        PhraseSettings(**phrases),
        tables.least_probability,
        tables.combine,
        recipe.language_models.combine,
        recipe.stems,
    )
    return train_system(text, settings, development, memo).with_facts(held_out=text.held_out)
