"""The features of the log-linear model: Moses' names, and their columns in a score vector."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clir.errors import InputError
from clir.translate.system import Weights
from clir.translate.table import ORIENTATIONS

# Language models take one column each from FIRST_MODEL; tables and option providers follow.
DISTORTION, WORD_PENALTY, PHRASE_PENALTY, UNKNOWN_PENALTY = range(4)
BACKWARD, FORWARD, FIRST_MODEL = 4, 7, 10
# One more orientation than a table has: that of a phrase which no other follows.
LAST = ORIENTATIONS


class Feature(NamedTuple):
    """`kind` is the feature's type in Moses, or `Options` for an option provider."""

    name: str
    kind: str
    column: int
    size: int = 1

    @property
    def columns(self) -> range:
        return range(self.column, self.column + self.size)


TABLE, MODEL, OPTIONS = "PhraseDictionaryMemory", "KENLM", "Options"
BUILT_IN = {
    kind: Feature(f"{kind}0", kind, column, size)
    for kind, column, size in (
        ("LexicalReordering", BACKWARD, 6),
        ("Distortion", DISTORTION, 1),
        ("WordPenalty", WORD_PENALTY, 1),
        ("PhrasePenalty", PHRASE_PENALTY, 1),
        ("UnknownWordPenalty", UNKNOWN_PENALTY, 1),
    )
}
_UNTUNED = {
    TABLE: 0.2,
    MODEL: 0.5,
    "LexicalReordering": 0.3,
    "Distortion": 0.3,
    "WordPenalty": -1.0,
    "PhrasePenalty": 0.2,
    "UnknownWordPenalty": 1.0,
}


def standard_features(table_sizes: Sequence[int], models: int) -> tuple[Feature, ...]:
    """The features of a trained system, named as Moses' training script names them."""
    features = [*BUILT_IN.values()]
    features += [Feature(f"LM{m}", MODEL, FIRST_MODEL + m) for m in range(models)]
    for number, size in enumerate(table_sizes):
        features.append(Feature(f"TranslationModel{number}", TABLE, column_count(features), size))
    return tuple(features)


def column_count(features: Sequence[Feature]) -> int:
    return max([FIRST_MODEL, *(feature.columns.stop for feature in features)])


def weight_vector(features: Sequence[Feature], weights: Weights) -> np.ndarray:
    """The given weights by column, and untuned ones for the features that they leave out.

    Untuned weights are Moses' defaults, except that the language models divide one weight. A
    provider's score gets the sum of a table's weights, so that its options compete with phrases.
    """
    vector = np.zeros(column_count(features))
    models = sum(feature.kind == MODEL for feature in features)
    for feature in sorted(features, key=lambda feature: feature.kind == OPTIONS):
        if feature.name in weights:
            given = weights[feature.name]
            if len(given) != feature.size or not np.isfinite(given).all():
                raise InputError(f"{feature.name} takes {feature.size} weight(s), not {given}")
            vector[feature.columns] = given
        elif feature.kind == OPTIONS:
            vector[feature.column] = table_weight(features, vector)
        else:
            shares = models if feature.kind == MODEL else 1
            vector[feature.columns] = _UNTUNED[feature.kind] / shares
    return vector


def named_weights(features: Sequence[Feature], vector: np.ndarray) -> dict[str, list[float]]:
    return {feature.name: vector[feature.columns].tolist() for feature in features}


def table_weight(features: Sequence[Feature], vector: np.ndarray) -> float:
    """The sum of a phrase table's weights, averaged over the tables."""
    return float(np.mean([vector[f.columns].sum() for f in features if f.kind == TABLE]))
