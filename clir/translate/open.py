"""Every kind of translator, opened from the one string that a user gives."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from clir.errors import InputError
from clir.formats.moses_ini import is_moses_ini
from clir.names import hub_model, is_url, pool_members
from clir.runtime.files import StrPath
from clir.translate.adapt.stems import with_stems
from clir.translate.adapt.terminology import RECOVERY, with_terminology
from clir.translate.arrays import read_only
from clir.translate.decode.features import standard_features
from clir.translate.decode.model import TABLE_LIMIT, DecoderModel
from clir.translate.ensemble import PooledTranslator
from clir.translate.outside.moses_ini import load_moses
from clir.translate.outside.nbest_file import NbestFile
from clir.translate.recover.recovery import METHODS, PREFIX, Recovery
from clir.translate.recover.targets import Collection
from clir.translate.system import System
from clir.translate.translator import BEAM, PhraseTranslator
from clir.translation import Translator

# Names of weight sets. One that a system lacks falls back to those after it.
RETRIEVAL, QUERY, SENTENCE = WEIGHT_SETS = ("retrieval", "query", "sentence")
QUERY_BEAM = 200


def open_translator(
    path: StrPath,
    *,
    weights: str = QUERY,
    sources: Sequence[str] | None = None,
    collection: Collection | None = None,
    recovery: bool = True,
) -> Translator:
    """Open a trained system, a moses.ini, an MTMonkey address, a Hugging Face model, an n-best
    file of `sources`, or a pool of these.
    """
    if members := pool_members(path):
        member = partial(open_translator, weights=weights, collection=collection, recovery=recovery)
        return PooledTranslator([member(each, sources=sources) for each in members])
    if named := hub_model(path):
        from clir.translate.outside.neural import NeuralTranslator

        return NeuralTranslator(named)
    if isinstance(path, str) and is_url(path):
        from clir.translate.outside.mtmonkey import MTMonkeyTranslator

        return MTMonkeyTranslator.open(path)
    if is_nbest_file(path):
        return NbestFile(path, sources)
    return open_decoder(path, weights=weights, collection=collection, recovery=recovery)


def open_decoder(
    path: StrPath,
    *,
    weights: str = QUERY,
    collection: Collection | None = None,
    recovery: bool = True,
) -> PhraseTranslator:
    """Open a translator that decodes: a trained system or a moses.ini."""
    if (ini := moses_ini_at(path)) is not None:
        return load_moses(ini, typed=weights == RETRIEVAL)
    system = System.open(path)
    if weights not in (names := sorted({*WEIGHT_SETS, *system.weights})):
        raise InputError(f"has no weights named {weights!r}; it has {', '.join(names)}", path)
    return translator_of(system, weights=weights, collection=collection, recovery=recovery)


def is_nbest_file(path: StrPath) -> bool:
    return Path(path).is_file() and not is_moses_ini(path)


def moses_ini_at(path: StrPath) -> Path | None:
    """The file itself, or the moses.ini of an exported folder."""
    return next((file for file in (Path(path), Path(path, "moses.ini")) if file.is_file()), None)


def translator_of(
    system: System,
    *,
    weights: str = QUERY,
    collection: Collection | None = None,
    recovery: bool = True,
) -> PhraseTranslator:
    """Sentence weights give hypotheses that differ as strings; others, as bags of terms.

    A system tuned only on sentences translates queries with those weights. The reverse would
    not do, since tuning to PER ignores word order.
    """
    system = with_stems(system)
    model = DecoderModel(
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
    names = WEIGHT_SETS[WEIGHT_SETS.index(weights) :] if weights in WEIGHT_SETS else (weights,)
    translator = PhraseTranslator(
        model,
        next((system.weights[name] for name in names if name in system.weights), {}),
        distinct="surface" if weights == SENTENCE else "terms",
        beam=BEAM if weights == SENTENCE else QUERY_BEAM,
        recovery=_recovery(system, collection) if recovery else None,
        system=system,
    )
    return with_terminology(translator, system.extras)


def _recovery(system: System, collection: Collection | None) -> Recovery | None:
    """With the methods that the system's recipe allows."""
    allowed = system.facts.get(RECOVERY)
    methods = METHODS if allowed is None else set(allowed)
    if not methods or not any(name.startswith(PREFIX) for name in system.extras):
        return None
    return Recovery(system, collection, without=METHODS - methods)
