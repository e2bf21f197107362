"""What the decoder reads: tables, language models, and the features that they give."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clir.translate.decode.features import TABLE, Feature
from clir.translate.decode.options import MODEL_SLOTS, Models
from clir.translate.lm.model import LanguageModel
from clir.translate.table import PhraseTable
from clir.translate.vocabulary import Vocabulary

DISTORTION_LIMIT = 6
TABLE_LIMIT = 20


@dataclass(frozen=True, eq=False)
class DecoderModel:
    """Tables are alternatives: an option has the scores of its own table, and 0 for the others."""

    source: Vocabulary
    target: Vocabulary
    tables: tuple[PhraseTable, ...]
    table_limits: tuple[int, ...]
    language_models: tuple[LanguageModel, ...]
    features: tuple[Feature, ...]  # those of tables and language models in the order above
    term_keys: np.ndarray
    source_language: str = ""
    target_language: str = ""
    distortion_limit: int = DISTORTION_LIMIT

    @cached_property
    def table_columns(self) -> tuple[int, ...]:
        return tuple(feature.column for feature in self.features if feature.kind == TABLE)

    @cached_property
    def padded_models(self) -> Models:
        models = self.language_models
        return models + models[:1] * (-len(models) % MODEL_SLOTS)
