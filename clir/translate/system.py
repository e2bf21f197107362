"""A trained translation system, and how it is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from clir.artefact import Artefact, Kind, Writer, build_artefact, open_artefact, read_manifest
from clir.errors import ArtefactError
from clir.runtime.files import StrPath
from clir.runtime.pickling import by_reopening
from clir.translate.adapt.stems import StemVocabulary
from clir.translate.lexicon import Lexicon, WordTable
from clir.translate.lm.model import LanguageModel, from_arrays, to_arrays
from clir.translate.table import PhraseTable
from clir.translate.vocabulary import Vocabulary

KIND = Kind("translator", 1)
ALLOWED_METHODS = "recovery_methods"  # a fact: the methods that the system uses, or None for all
STEMMED = "source_stems"  # the fact that marks a system whose source side is stems
# A fact that only `clir tune` writes: the fingerprints of the system's training text.
_TRAINED_ON = "trained_on"

Weights = Mapping[str, Sequence[float]]  # by Moses' feature names


@dataclass(frozen=True, eq=False)
class System:
    """Tables, models and the lexicon all use the ids of `source` and `target`."""

    source_language: str
    target_language: str
    source: Vocabulary
    target: Vocabulary
    tables: tuple[PhraseTable, ...]
    models: tuple[LanguageModel, ...]
    lexicon: Lexicon
    term_keys: np.ndarray
    # Named sets, such as "query" and "sentence". An untuned system has none.
    weights: Mapping[str, Weights] = field(default_factory=dict)
    # The arrays of other components, such as the recovery of unknown words.
    extras: Mapping[str, np.ndarray] = field(default_factory=dict)
    # Counts and the like, for the manifest.
    facts: Mapping[str, Any] = field(default_factory=dict)
    # Where it was opened from. A changed copy has none, and is pickled whole.
    _artefact: Artefact | None = field(default=None, init=False, repr=False)

    @classmethod
    def open(cls, path: StrPath) -> "System":
        return cls.of(open_artefact(path, KIND))

    @classmethod
    def of(cls, artefact: Artefact) -> "System":
        facts = dict(artefact.facts)

        def group(name: str) -> dict[str, np.ndarray]:
            prefix = f"{name}-"
            arrays = artefact.arrays.items()
            return {key[len(prefix) :]: array for key, array in arrays if key.startswith(prefix)}

        language, source = facts.pop("source_language"), group("source")
        system = cls(
            language,
            facts.pop("target_language"),
            StemVocabulary(source, language) if facts.get(STEMMED) else Vocabulary(source),
            Vocabulary(group("target")),
            tuple(PhraseTable(**group(f"table{i}")) for i in range(facts.pop("tables"))),
            tuple(from_arrays(artefact.arrays, f"lm{i}") for i in range(facts.pop("models"))),
            Lexicon(WordTable(**group("forward")), WordTable(**group("backward"))),
            artefact["term_keys"],
            facts.pop("weights"),
            group("extra"),
            facts,
        )
        object.__setattr__(system, "_artefact", artefact)
        return system

    def __reduce_ex__(self, protocol: Any) -> Any:
        if self._artefact is None:
            return super().__reduce_ex__(protocol)
        return by_reopening(System.of, self._artefact)

    def write(self, writer: Writer) -> None:
        """Store it, inside `build_artefact(path, KIND, ...)`."""
        groups = {
            "source": self.source.arrays,
            "target": self.target.arrays,
            "forward": self.lexicon.forward._asdict(),
            "backward": self.lexicon.backward._asdict(),
            "extra": self.extras,
        } | {f"table{i}": table._asdict() for i, table in enumerate(self.tables)}
        arrays = {"term_keys": self.term_keys}
        for name, group in groups.items():
            arrays |= {f"{name}-{key}": array for key, array in group.items()}
        for i, model in enumerate(self.models):
            arrays |= to_arrays(model, f"lm{i}")
        for name, array in arrays.items():
            writer.array(name, array)
        writer.facts = {
            "source_language": self.source_language,
            "target_language": self.target_language,
            "tables": len(self.tables),
            "models": len(self.models),
            "weights": {name: _plain(weights) for name, weights in self.weights.items()},
            **self.facts,
        }

    def with_facts(self, **facts: Any) -> "System":
        return replace(self, facts={**self.facts, **facts})

    def with_weights(self, name: str, weights: Weights) -> "System":
        return replace(self, weights={**self.weights, name: weights})


def save_weights(path: StrPath, name: str, weights: Weights, out: StrPath | None = None) -> None:
    """Add or replace a set of weights, in place or in a copy that shares the arrays on disk."""
    before = read_manifest(path, KIND)
    with build_artefact(Path(out or path), KIND, before["settings"]) as writer:
        old = open_artefact(path, KIND)
        if old.manifest["files"] != before["files"]:
            raise ArtefactError("was rebuilt meanwhile; the new weights are not saved", path)
        writer.keep(old, old.arrays)
        writer.facts = {_TRAINED_ON: old.manifest["inputs"], **old.facts}
        writer.facts["weights"] = {**old.facts["weights"], name: _plain(weights)}


def was_tuned_afterwards(path: StrPath) -> bool:
    """Whether `save_weights` has changed the system since it was built."""
    try:
        return _TRAINED_ON in read_manifest(path, KIND)["facts"]
    except ArtefactError:
        return False


def _plain(weights: Weights) -> dict[str, list[float]]:
    return {feature: [float(value) for value in values] for feature, values in weights.items()}
