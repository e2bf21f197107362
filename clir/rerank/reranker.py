"""A trained reranker: its models and the resources that their features need, in one artefact."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clir.artefact import Artefact, Kind, Writer, open_artefact
from clir.index.reader import Index
from clir.rerank.encyclopedia import Encyclopedia
from clir.rerank.evidence import Evidence
from clir.rerank.features import Resources, hypothesis_features
from clir.rerank.regressors import Columns, Regressor
from clir.rerank.thesaurus import Thesaurus
from clir.runtime.files import StrPath
from clir.runtime.lazy import lazy

KIND = Kind("reranker", 1)
_MODEL_ARRAYS = ("coefficients", "roots", "nodes")
# N-best files leave this feature out. The hypotheses of a topic seldom differ in it.
_UNPRINTED = "smt:UnknownWordPenalty0"


class Prediction:
    """Choosing needs only the differences, so the topic's level is predicted on demand."""

    def __init__(self, features: Columns, differences: np.ndarray, topic: Regressor) -> None:
        self.features, self._differences, self._topic = features, differences, topic
        self.best = int(differences.argmax())

    @lazy
    def precision(self) -> np.ndarray:
        """The predicted P@10 of each hypothesis."""
        level = self._topic.predict(self._topic.samples(self.features).mean(axis=1, keepdims=True))
        return np.clip(level + self._differences - self._differences.mean(), 0, 1)


@dataclass(frozen=True)
class Reranker:
    """`models` holds `hypothesis`, which predicts differences of P@10 within a topic; `topic`,
    which predicts their level; and the term models that the default strategy asks for by name.
    """

    language: str
    groups: tuple[str, ...]
    centred: bool
    models: Mapping[str, Regressor]
    resources: Resources

    def predict(self, evidence: Evidence) -> Prediction:
        features = hypothesis_features(evidence, self.groups, self.resources)
        differences = np.zeros(len(evidence.hypotheses))
        if evidence.translator is not None and (model := self.models.get("hypothesis")):
            samples = model.samples({_UNPRINTED: np.zeros(len(differences))} | features)
            differences = model.predict(centre(samples) if self.centred else samples)
        return Prediction(features, differences, self.models["topic"])

    def save(self, writer: Writer) -> None:
        writer.facts |= {"language": self.language, "groups": self.groups, "centred": self.centred}
        writer.facts["features"] = {name: model.features for name, model in self.models.items()}
        for name, model in self.models.items():
            for part in _MODEL_ARRAYS:
                writer.array(f"{name}_model_{part}", getattr(model, part))
        encyclopedia, thesaurus = self.resources
        if encyclopedia:
            source = encyclopedia.index.artefact
            writer.keep(source, source.arrays)
            writer.facts["encyclopedia"] = source.manifest
            writer.array("encyclopedia_title_offsets", encyclopedia.title_offsets)
            writer.array("encyclopedia_title_terms", encyclopedia.title_terms)
        if thesaurus:
            writer.facts["thesaurus"] = list(thesaurus.arrays)
            for name, values in thesaurus.arrays.items():
                writer.array(f"thesaurus_{name}", values)

    @classmethod
    def open(cls, path: StrPath) -> "Reranker":
        artefact = open_artefact(path, KIND)
        facts = artefact.facts
        models = {
            name: Regressor(
                tuple(features), *(artefact[f"{name}_model_{p}"] for p in _MODEL_ARRAYS)
            )
            for name, features in facts["features"].items()
        }
        encyclopedia = thesaurus = None
        if "encyclopedia" in facts:
            encyclopedia = Encyclopedia(
                Index(Artefact(artefact.path, facts["encyclopedia"], artefact.arrays)),
                artefact["encyclopedia_title_offsets"],
                artefact["encyclopedia_title_terms"],
            )
        if "thesaurus" in facts:
            thesaurus = Thesaurus({n: artefact[f"thesaurus_{n}"] for n in facts["thesaurus"]})
        resources = Resources(encyclopedia, thesaurus)
        return cls(facts["language"], tuple(facts["groups"]), facts["centred"], models, resources)


def centre(samples: np.ndarray) -> np.ndarray:
    """Features by hypotheses, less each feature's mean within the topic."""
    return samples - samples.mean(axis=1, keepdims=True)
