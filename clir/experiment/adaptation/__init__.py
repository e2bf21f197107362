"""Runs an adaptation study: builds each step's system, keeps its output, and reports."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import xxhash

from clir.evaluate.measures import evaluate
from clir.experiment.adaptation.keys import Direction, Retrieval, Study
from clir.experiment.adaptation.report import Figure, Outcome, figures, save_report
from clir.experiment.store import SCORES, check_folder, claim_folder
from clir.index.reader import Index
from clir.recipes.index import ensure_index
from clir.recipes.sections import load_recipe, output_folder
from clir.recipes.translator import (
    build_translator,
    describe,
    recipe_settings,
    with_helpers_built,
)
from clir.recipes.translator.training import train_recipe
from clir.recipes.translator.tuning import read_pairs
from clir.runtime.files import StrPath, write_whole
from clir.runtime.progress import stage
from clir.runtime.source_code import code_digest
from clir.search.searcher import Searcher
from clir.translate.adapt.fit import translate_all
from clir.translate.system import System
from clir.translate.train.stages import Memo
from clir.translate.train.tuning import References
from clir.translate.trained import translator_of
from clir.translation import QUERY, RETRIEVAL, SENTENCE, Translator


def run_study(path: StrPath) -> str:
    """Bring the study's folder up to date, and return its tables as text."""
    study, folder = load_recipe(path, Study), output_folder(path)
    directions = list(study.directions(path))
    check_folder(folder)
    rows: list[Figure] = []
    for _, of_language in groupby(directions, lambda direction: direction.language):
        memo = Memo()
        for direction in of_language:
            first = next(iter(direction.recipes.values()))
            tests = {name: read_pairs(first, file) for name, file in direction.tests.tests.items()}
            outcomes = dict(_outcomes(study, direction, tests, folder, memo))
            rows += figures(study, direction.name, tests, outcomes)
    return save_report(rows, folder)


def _outcomes(
    study: Study, direction: Direction, tests: dict[str, References], folder: Path, memo: Memo
) -> Iterator[tuple[str, Outcome]]:
    """The steps of a direction build one folder in turn, so a step may keep the tables before."""
    retrieval, index = direction.tests.retrieval, None
    if retrieval:
        retrieval = retrieval.model_copy(update={"index": ensure_index(retrieval.index)})
        index = Index.open(retrieval.index)
        for strategy in retrieval.strategies:
            Searcher.open(index, strategy=strategy)  # refuses a wrong name before any training
    scored_on = describe([study.translate, direction.tests.tests, retrieval, code_digest(__name__)])
    claim_folder(folder)
    for step, recipe in direction.recipes.items():
        recipe = with_helpers_built(recipe)
        stamp = json.dumps([recipe_settings(recipe), scored_on]).encode()
        record = folder / SCORES / f"{direction.name}-{xxhash.xxh3_64_hexdigest(stamp)}.json"
        with suppress(FileNotFoundError, ValueError, TypeError):
            yield step, Outcome(**json.loads(record.read_bytes()))
            continue
        with stage(f"{direction.name}: {step}"):
            build_translator(recipe, folder / direction.name, partial(train_recipe, memo=memo))
            system = System.open(folder / direction.name)
            opened = partial(translator_of, system, collection=index.words if index else None)
            sentences = study.translate == "sentences"
            translator = opened(weights=SENTENCE if sentences else QUERY)
            outputs = {
                name: translate_all(translator, [text for text, _ in rows], sentences=sentences)
                for name, rows in tests.items()
            }
            searches = {}
            if retrieval and index:
                searches = _searches(opened(weights=RETRIEVAL), index, retrieval)
        outcome = Outcome(outputs, searches)
        with write_whole(record) as file:
            json.dump(outcome._asdict(), file)
        yield step, outcome


def _searches(translator: Translator, index: Index, retrieval: Retrieval) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, topics in retrieval.topics.items():
        judgments = topics.judgments()
        texts = topics.texts_to_score(translator.source_language, judgments)
        for strategy in retrieval.strategies:
            run = Searcher.open(index, translator, strategy=strategy).run(texts)
            suffix = f" {strategy}" if len(retrieval.strategies) > 1 else ""
            for measure, values in evaluate(judgments, run, retrieval.measures).items():
                found.setdefault(name, {})[measure + suffix] = values
    return found
