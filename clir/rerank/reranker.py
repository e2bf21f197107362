"""A trained reranker: its models and the resources that their features need, in one artefact."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from clir.artefact import Artefact, Kind, Writer, open_artefact
from clir.errors import ArtefactError
from clir.index.reader import Index
from clir.learn.regressors import Columns, Regressor
from clir.plugins import FEATURE_GROUP, LEARNER, Named, Plugin, Plugins
from clir.rerank.encyclopedia import Encyclopedia
from clir.rerank.features import (
    OUR_GROUPS,
    FeatureGroup,
    Resources,
    hypothesis_features,
    make_groups,
    plugin_groups,
)
from clir.rerank.learners import LEARNERS, HypothesisModel, make_learner
from clir.rerank.thesaurus import Thesaurus
from clir.rerank.topic import TranslatedTopic
from clir.runtime.files import StrPath
from clir.runtime.lazy import lazy
from clir.runtime.pickling import by_reopening

KIND = Kind("reranker", 2)
_HYPOTHESIS, _TOPIC = "hypothesis", "topic"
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


@dataclass(frozen=True, eq=False)
class Reranker:
    language: str
    groups: Mapping[str, FeatureGroup]
    # Predicts the differences of P@10 within a topic. None if no training topic was translated.
    hypothesis_model: HypothesisModel | None
    # Predicts their level.
    topic_model: Regressor
    # Those that the default strategy asks for by name.
    term_models: Mapping[str, Regressor]
    resources: Resources
    # The arguments of `of`, if it was opened from a folder.
    origin: tuple[Any, ...] = field(default=(), repr=False)

    @property
    def self_contained(self) -> bool:
        """Whether the process may fork, which is not known of a user's code."""
        learners = [self.hypothesis_model.learner] if self.hypothesis_model else []
        ours = [*OUR_GROUPS, *LEARNERS.values()]
        return all(each in ours for each in (*self.groups.values(), *learners))

    def predict(self, topic: TranslatedTopic) -> Prediction:
        features = hypothesis_features(topic, self.groups, self.resources)
        differences = np.zeros(len(topic.hypotheses))
        if topic.translator is not None and self.hypothesis_model:
            differences = self.hypothesis_model.predict({_UNPRINTED: differences} | features)
        return Prediction(features, differences, self.topic_model)

    def save(self, writer: Writer, learner: Named, plugins: Plugins) -> None:
        models: dict[str, Any] = {_TOPIC: self.topic_model, **self.term_models}
        if self.hypothesis_model:
            models[_HYPOTHESIS] = self.hypothesis_model
            writer.facts["scale"] = self.hypothesis_model.scale
        writer.facts |= {"language": self.language, "groups": list(self.groups), "learner": learner}
        used = used_plugins(self.groups, learner, plugins)
        writer.facts["code"] = {name: each.digest for name, each in used.items()}
        writer.facts["features"] = {name: model.features for name, model in models.items()}
        for name, model in models.items():
            for part, values in model.arrays.items():
                writer.array(f"{name}_model_{part}", values)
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
    def open(cls, path: StrPath, plugins: Any = ()) -> "Reranker":
        """`plugins` must hold the user's feature groups and learner, if it has any."""
        return cls.of(open_artefact(path, KIND), *Plugins(plugins))

    def __reduce_ex__(self, protocol: Any) -> Any:
        if not self.origin:
            return super().__reduce_ex__(protocol)
        return by_reopening(Reranker.of, *self.origin)

    @classmethod
    def of(cls, artefact: Artefact, *given: Plugin) -> "Reranker":
        facts, plugins = _facts(artefact), Plugins(given)
        learner = Named(*facts["learner"])
        _check_code(artefact, facts["code"], used_plugins(facts["groups"], learner, plugins))

        def arrays(model: str) -> dict[str, np.ndarray]:
            prefix, stored = f"{model}_model_", artefact.arrays.items()
            return {key.removeprefix(prefix): a for key, a in stored if key.startswith(prefix)}

        features = {name: tuple(names) for name, names in facts["features"].items()}
        hypothesis_model = None
        if names := features.pop(_HYPOTHESIS, None):
            learned = make_learner(learner, plugins), names, arrays(_HYPOTHESIS)
            hypothesis_model = HypothesisModel(*learned, facts.get("scale", 1.0))
        models = {name: Regressor(names, **arrays(name)) for name, names in features.items()}
        encyclopedia = thesaurus = None
        if "encyclopedia" in facts:
            encyclopedia = Encyclopedia(
                Index(replace(artefact, manifest=facts["encyclopedia"])),
                artefact["encyclopedia_title_offsets"],
                artefact["encyclopedia_title_terms"],
            )
        if "thesaurus" in facts:
            thesaurus = Thesaurus({n: artefact[f"thesaurus_{n}"] for n in facts["thesaurus"]})
        resources = Resources(encyclopedia, thesaurus)
        groups = make_groups(facts["groups"], plugins)
        learned_models = hypothesis_model, models.pop(_TOPIC), models
        return cls(facts["language"], groups, *learned_models, resources, (artefact, *given))


def used_plugins(groups: Iterable[str], learner: Named, plugins: Plugins) -> dict[str, Plugin]:
    """The user's code that a reranker is trained with, by kind and name."""
    used = {f"{FEATURE_GROUP} {n}": p for n, p in plugin_groups(plugins).items() if n in groups}
    if theirs := plugins.of_kind(LEARNER).get(learner.name):
        used[f"{LEARNER} {learner.name}"] = theirs
    return used


def _facts(artefact: Artefact) -> Mapping[str, Any]:
    """Version 1 had no plug-ins, and told its two learners apart by `centred`."""
    facts = artefact.facts
    if artefact.manifest["format"] > 1:
        return facts
    return {**facts, "learner": ["lightgbm" if facts["centred"] else "linear"], "code": {}}


def _check_code(
    artefact: Artefact, trained: Mapping[str, str], given: Mapping[str, Plugin]
) -> None:
    for name, digest in trained.items():
        if name not in given:
            advice = "name its file with --plugin FILE, or the key plugins"
            raise ArtefactError(f"was trained with the {name}, a plug-in; {advice}", artefact.path)
        if given[name].digest != digest:
            problem = f"the {name} has changed since training; run the reranker's recipe again"
            raise ArtefactError(problem, artefact.path)
