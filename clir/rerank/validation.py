"""Comparing models and feature groups by cross-validation over topics."""

from collections.abc import Mapping, Sequence

import numpy as np

from clir.errors import InputError
from clir.learn.folds import fold
from clir.rerank.learners import Learner
from clir.rerank.training import Example, fit_hypotheses
from clir.runtime.progress import track

# For each system, the P@10 of its choice in each example.
Rows = dict[str, np.ndarray]


def cross_validate(examples: Sequence[Example], learner: Learner) -> np.ndarray:
    """For each example, the P@10 of the choice of a model that never saw its need."""
    chosen = np.zeros(len(examples))
    folds = [fold(example.need) for example in examples]
    if len(set(folds)) < 2:
        raise InputError("cannot cross-validate: all topics of a language fall into one fold")
    for held_out in set(folds):
        model = fit_hypotheses(
            [e for e, f in zip(examples, folds, strict=True) if f != held_out], learner
        )
        for place, example in enumerate(examples):
            if folds[place] == held_out:
                chosen[place] = example.precision[model.predict(example.features).argmax()]
    return chosen


def compare_models(examples: Sequence[Example], learners: Mapping[str, Learner]) -> Rows:
    """Each model, trained on all languages and on each alone."""
    languages = np.array([example.language for example in examples])
    rows = {}
    for name, learner in learners.items():
        rows[f"{name}, joint"] = cross_validate(examples, learner)
        apart = rows[f"{name}, per language"] = np.zeros(len(examples))
        for language in set(languages):
            own = [example for example in examples if example.language == language]
            apart[languages == language] = cross_validate(own, learner)
    return rows


def compare_groups(examples: Sequence[Example], learner: Learner, groups: Sequence[str]) -> Rows:
    """All feature groups, all but each, and each alone."""
    subsets = {"all groups": list(groups)}
    if len(groups) > 1:
        subsets |= {f"without {group}": [g for g in groups if g != group] for group in groups}
        subsets |= {f"only {group}": [group] for group in groups}
    return {
        name: cross_validate([_keeping(example, subsets[name]) for example in examples], learner)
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
