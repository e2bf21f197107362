"""A ranking model: a network for each set of signals that a search may have. It holds no words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import orjson
from xxhash import xxh32_intdigest

from clir.artefact import Kind, Writer, open_artefact
from clir.learn.network import Network
from clir.runtime.files import StrPath

KIND = Kind("ranking model", 2)
SHIPPED = Path(__file__).with_name("default.json")
# A network is named by what it has beside the terms, as in `terms+feedback+dense`.
TERMS, FEEDBACK, DENSE, CROSS = "terms", "feedback", "dense", "cross"
_SEEN = "seen"


def network_name(**has: bool) -> str:
    return "+".join([TERMS, *(name for name in (FEEDBACK, DENSE, CROSS) if has.get(name))])


def topic_digest(topic: str, grades: Mapping[str, int]) -> int:
    """Tells a judged topic from others, whatever its language and the file that holds it."""
    return xxh32_intdigest(orjson.dumps([topic, sorted(id for id in grades if grades[id] > 0)]))


@dataclass(frozen=True, eq=False)
class RankingModel:
    networks: Mapping[str, Network]
    # The digests of the topics that trained it, or trained the model that it started from.
    seen: frozenset[int] = frozenset()

    @classmethod
    def open(cls, path: StrPath, fold: int | None = None) -> "RankingModel":
        """With `fold`, the model that was trained without the topics of that fold."""
        return cls.of(open_artefact(path, KIND)[_array_name(fold)].tobytes())

    @classmethod
    def of(cls, stored: bytes) -> "RankingModel":
        networks = orjson.loads(stored)
        seen = frozenset(networks.pop(_SEEN, ()))
        return cls({name: Network.from_json(each) for name, each in networks.items()}, seen)

    def __reduce__(self) -> tuple[Any, ...]:
        if self is shipped_model():
            return shipped_model, ()
        return RankingModel, (self.networks, self.seen)

    def save(self, writer: Writer, folds: Sequence["RankingModel"] = ()) -> None:
        for fold, model in [(None, self), *enumerate(folds)]:
            networks = {name: network.as_json() for name, network in model.networks.items()}
            stored = orjson.dumps(networks | {_SEEN: sorted(model.seen)})
            writer.raw(_array_name(fold)).write_bytes(stored + b"\n")


@cache
def shipped_model() -> RankingModel:
    return RankingModel.of(SHIPPED.read_bytes())


def _array_name(fold: int | None) -> str:
    return "networks" if fold is None else f"networks_without_fold_{fold}"
