"""A system that clir trained, as a translator with one of its sets of weights."""

from collections.abc import Set
from dataclasses import dataclass, fields, replace
from typing import Any

from clir.retrieval import Words
from clir.translate.adapt.terminology import with_terminology
from clir.translate.arrays import read_only
from clir.translate.decode.features import standard_features
from clir.translate.decode.model import TABLE_LIMIT, DecoderModel
from clir.translate.recover.recovery import PREFIX, Recovery
from clir.translate.system import ALLOWED_METHODS, System
from clir.translate.translator import BEAM, PhraseTranslator
from clir.translation import QUERY, RECOVERY_METHODS, SENTENCE, WEIGHT_SETS, Translator, WordCounts

QUERY_BEAM = 200


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainedTranslator(PhraseTranslator):
    system: System
    recovery: Recovery | None = None

    def word_counts(self) -> tuple[WordCounts, WordCounts]:
        system, lexicon = self.system, self.system.lexicon
        return (
            WordCounts(system.source, lexicon.source_counts),
            WordCounts(system.target, lexicon.target_counts),
        )

    def with_weight_set(self, name: str) -> "TrainedTranslator":
        return translator_of(self.system, weights=name)

    def without(self, methods: Set[str]) -> Translator:
        """With no method left, it still gives the lexicon's alternatives and the same features."""
        if not (whole := self.recovery):
            return super().without(methods)
        left_out = whole.without | methods if methods <= RECOVERY_METHODS else RECOVERY_METHODS
        fewer = Recovery(whole.system, whole.collection, left_out)
        return replace(self, recovery=fewer)

    def __reduce__(self) -> tuple[Any, ...]:
        """The model is the system's arrays again, which are pickled by their path."""
        settings = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "model"}
        return _unpickled, (settings,)


def translator_of(
    system: System,
    *,
    weights: str = QUERY,
    collection: Words | None = None,
    recovery: bool = True,
) -> TrainedTranslator:
    """Sentence weights give hypotheses that differ as strings; others, as bags of terms.

    A system tuned only on sentences translates queries with those weights. The reverse would
    not do, since tuning to PER ignores word order.
    """
    names = WEIGHT_SETS[WEIGHT_SETS.index(weights) :] if weights in WEIGHT_SETS else (weights,)
    translator = TrainedTranslator(
        _model(system),
        next((system.weights[name] for name in names if name in system.weights), {}),
        distinct="surface" if weights == SENTENCE else "terms",
        beam=BEAM if weights == SENTENCE else QUERY_BEAM,
        recovery=_recovery(system, collection) if recovery else None,
        system=system,
    )
    return with_terminology(translator, system.extras)


def _model(system: System) -> DecoderModel:
    return DecoderModel(
        system.source,
        system.target,
        system.tables,
        (TABLE_LIMIT,) * len(system.tables),
        system.models,
        standard_features([table.scores.shape[1] for table in system.tables], len(system.models)),
        read_only(system.term_keys),
        system.source_language,
        system.target_language,
    )


def _recovery(system: System, collection: Words | None) -> Recovery | None:
    """With the methods that the system's recipe allows."""
    allowed = system.facts.get(ALLOWED_METHODS)
    methods = RECOVERY_METHODS if allowed is None else set(allowed)
    if not methods or not any(name.startswith(PREFIX) for name in system.extras):
        return None
    return Recovery(system, collection, without=RECOVERY_METHODS - methods)


def _unpickled(settings: dict[str, Any]) -> TrainedTranslator:
    return TrainedTranslator(_model(settings["system"]), **settings)
