"""Comparing models and feature groups by cross-validation over topics."""

from collections.abc import Mapping, Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from clir.errors import InputError
from clir.rerank.reranker import centre
from clir.rerank.training import METHODS, Example, Method
from clir.runtime.progress import track

FOLDS = 5
# For each system, the P@10 of its choice in each example.
Rows = dict[str, np.ndarray]


def fold(need: str) -> int:
    return xxh3_64_intdigest(need.encode()) % FOLDS


def cross_validate(examples: Sequence[Example], method: Method) -> np.ndarray:
    """For each example, the P@10 of the choice of a model that never saw its need."""
    chosen = np.zeros(len(examples))
    folds = [fold(example.need) for example in examples]
    if len(set(folds)) < 2:
        raise InputError("cannot cross-validate: all topics of a language fall into one fold")
    for held_out in set(folds):
        model = method.fit([e for e, f in zip(examples, folds, strict=True) if f != held_out])
        for place, example in enumerate(examples):
            if folds[place] == held_out:
                samples = model.samples(example.features)
                scores = model.predict(centre(samples) if method.centred else samples)
                chosen[place] = example.precision[scores.argmax()]
    return chosen


def compare_models(examples: Sequence[Example]) -> Rows:
    """Each model, trained on all languages and on each alone."""
    languages = np.array([example.language for example in examples])
    rows = {}
    for name, method in METHODS.items():
        rows[f"{name}, joint"] = cross_validate(examples, method)
        apart = rows[f"{name}, per language"] = np.zeros(len(examples))
        for language in set(languages):
            own = [example for example in examples if example.language == language]
            apart[languages == language] = cross_validate(own, method)
    return rows


def compare_groups(examples: Sequence[Example], method: Method, groups: Sequence[str]) -> Rows:
    """All feature groups, all but each, and each alone."""
    subsets = {"all groups": list(groups)}
    if len(groups) > 1:
        subsets |= {f"without {group}": [g for g in groups if g != group] for group in groups}
        subsets |= {f"only {group}": [group] for group in groups}
    return {
        name: cross_validate([_keeping(example, subsets[name]) for example in examples], method)
        for name in track(subsets, "Feature groups")
    }


def by_language(examples: Sequence[Example], rows: Rows) -> dict[str, Mapping[str, float]]:
    """Mean P@10, between that of the first hypothesis and that of the best."""
    languages = np.array([example.language for example in examples])
    first = np.array([example.precision[0] for example in examples])
    best = np.array([example.precision.max() for example in examples])
    return {
        name: {code: round(values[languages == code].mean(), 4) for code in sorted(set(languages))}
        for name, values in {"first-best": first, **rows, "oracle": best}.items()
    }


def _keeping(example: Example, groups: Sequence[str]) -> Example:
    kept = {n: column for n, column in example.features.items() if n.partition(":")[0] in groups}
    return example._replace(features=kept)
