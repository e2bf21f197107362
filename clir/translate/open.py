"""Every kind of translator, opened from the one string that a user gives."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from clir.plugins import Plugins
from clir.retrieval import Words
from clir.runtime.files import StrPath
from clir.translate.names import LocalName, Options, TranslatorName, parse_translator
from clir.translate.translator import PhraseTranslator
from clir.translation import QUERY, Translator


def open_translator(
    path: StrPath | TranslatorName,
    *,
    weights: str = QUERY,
    sources: Sequence[str] | None = None,
    collection: Words | None = None,
    recovery: bool = True,
    plugins: Any = (),
) -> Translator:
    """Open a trained system, a moses.ini, an MTMonkey address, a Hugging Face model, a plug-in,
    an n-best file of `sources`, or an ensemble of these.
    """
    options = Options(weights, sources, collection, recovery, Plugins(plugins))
    return parse_translator(path).open(options)


def open_decoder(
    path: StrPath,
    *,
    weights: str = QUERY,
    collection: Words | None = None,
    recovery: bool = True,
) -> PhraseTranslator:
    """Open a translator that decodes: a trained system or a moses.ini."""
    return LocalName(Path(path)).open_decoder(Options(weights, None, collection, recovery))
