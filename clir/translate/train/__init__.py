"""From files of parallel text to a stored translation system."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from clir.artefact import build_artefact
from clir.formats.languages import language_code
from clir.formats.parallel import read_parallel, read_references
from clir.formats.sources import listed
from clir.runtime.files import StrPath
from clir.runtime.progress import stage
from clir.translate.phrases import PhraseSettings
from clir.translate.system import KIND, System
from clir.translate.train.stages import Settings, train_system
from clir.translate.train.text import Part, TrainingText
from clir.translate.train.tuning import Metric, Pass
from clir.translation import QUERY


@dataclass(frozen=True)
class Tuning:
    """`metric` is a class such as `clir.evaluate.translation.Per`."""

    pairs: StrPath
    metric: Metric
    weights: str = QUERY  # the name to store them under
    seed: int = 0


def train_translator(
    source: str,
    target: str,
    parallel: Sequence[StrPath],
    out: StrPath,
    monolingual: Sequence[StrPath] = (),
    *,
    tuning: Tuning | None = None,
    order: int = 5,
    phrases: PhraseSettings | None = None,
    reverse: bool = False,
    encoding: str = "utf-8",
) -> System:
    """Train, store and open a system. Each of `monolingual` gets a language model of its own.

    With `reverse`, tables of parallel text and of tuning pairs have the target language first.
    """
    source, target = language_code(source), language_code(target)
    settings = Settings(source, target, reverse, order, phrases or PhraseSettings())
    parallel, monolingual = listed(parallel), listed(monolingual)
    recorded: dict[str, Any] = asdict(settings) | {"encoding": encoding}
    inputs = [*parallel, *monolingual]
    if tuning:
        recorded["tuning"] = [tuning.metric.__name__.lower(), tuning.weights, tuning.seed]
        inputs.append(tuning.pairs)
        rows = read_references(tuning.pairs, source, target, encoding, reverse=reverse)
        tuning_pass = Pass.on_pairs(rows, tuning.metric, seed=tuning.seed)

    with build_artefact(out, KIND, recorded, inputs) as writer:
        with stage("Reading"):
            pairs = read_parallel(parallel, source, target, encoding, reverse=reverse)
            text = TrainingText([Part(pairs, ", ".join(map(str, parallel)))], monolingual, encoding)
        system = train_system(text, settings)
        if tuning:
            with stage("Tuning"):
                system = tuning_pass.run(system, tuning.weights)
        system.write(writer)
    return System.open(out)
