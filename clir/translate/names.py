"""The names that users give translators. Only `parse_translator` tells their kinds apart."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from clir.adapter import adapt
from clir.errors import InputError
from clir.formats.moses_ini import is_moses_ini, read_ini
from clir.hub import model_files
from clir.names import HUB, is_url, without_secrets
from clir.plugins import TRANSLATOR, Named, Plugins
from clir.retrieval import Words
from clir.runtime.files import StrPath
from clir.translate.ensemble import Ensemble
from clir.translate.outside.moses_ini import load_moses
from clir.translate.outside.nbest_file import NbestFile
from clir.translate.system import System
from clir.translate.trained import translator_of
from clir.translate.translator import PhraseTranslator
from clir.translation import QUERY, RETRIEVAL, WEIGHT_SETS, Translator

PLUGIN = "plugin:"
PLUS = " + "
_PAIR = r"([a-z]{2,3})-([a-z]{2,3})"
_HUB_LANGUAGES = re.compile(rf":{_PAIR}$")
_LABEL = re.compile(rf"(?:{_PAIR}|([a-z]{{2,3}}))=")

Relocation = Callable[[str], StrPath]


@dataclass(frozen=True)
class Options:
    """How to open a translator. Each kind takes those that apply to it."""

    weights: str = QUERY
    sources: Sequence[str] | None = None
    collection: Words | None = None
    recovery: bool = True
    plugins: Plugins = field(default_factory=Plugins)


class TranslatorName(ABC):
    """`str(name)` is safe to save and show."""

    @abstractmethod
    def open(self, options: Options) -> Translator: ...

    @property
    def is_remote(self) -> bool:
        return False

    @property
    def is_plugin(self) -> bool:
        return False

    @property
    def needs_sources(self) -> bool:
        """Whether it translates only the texts that it is given on opening."""
        return False

    @property
    def decodes(self) -> bool:
        """Whether it is a trained system or a moses.ini, which `open_decoder` opens."""
        return False

    def paths(self) -> list[Path]:
        """The files and folders in the name."""
        return []

    def files(self) -> list[Path]:
        """What to fingerprint, to tell whether something built on it is stale."""
        return self.paths()

    def settings(self) -> list[str]:
        """What identifies it, beside the content of its files."""
        return [str(self)]

    def relocated(self, path: Relocation, model: Relocation = str) -> "TranslatorName":
        """The name with each path, and each Hugging Face model's name or folder, replaced."""
        return self


@dataclass(frozen=True)
class LocalName(TranslatorName):
    """A trained system, a moses.ini or its folder, or an n-best file."""

    path: Path

    def __str__(self) -> str:
        return str(self.path)

    __fspath__ = __str__

    def open(self, options: Options) -> Translator:
        if self.needs_sources:
            return NbestFile(self.path, options.sources)
        return self.open_decoder(options)

    def open_decoder(self, options: Options) -> PhraseTranslator:
        weights = options.weights
        if ini := self._file():
            return load_moses(ini, typed=weights == RETRIEVAL)
        system = System.open(self.path)
        if weights not in (names := sorted({*WEIGHT_SETS, *system.weights})):
            problem = f"has no weights named {weights!r}; it has {', '.join(names)}"
            raise InputError(problem, self.path)
        return translator_of(
            system, weights=weights, collection=options.collection, recovery=options.recovery
        )

    @property
    def needs_sources(self) -> bool:
        return self.path.is_file() and not is_moses_ini(self.path)

    @property
    def decodes(self) -> bool:
        return not self.needs_sources

    def paths(self) -> list[Path]:
        return [self.path]

    def files(self) -> list[Path]:
        ini = self._file()
        return [ini, *read_ini(ini).files()] if ini and is_moses_ini(ini) else [self.path]

    def settings(self) -> list[str]:
        return []

    def relocated(self, path: Relocation, model: Relocation = str) -> TranslatorName:
        return parse_translator(Path(path(str(self.path))))

    def _file(self) -> Path | None:
        """The path itself, or the moses.ini of an exported folder."""
        return next((f for f in (self.path, self.path / "moses.ini") if f.is_file()), None)


@dataclass(frozen=True)
class AddressName(TranslatorName):
    """An MTMonkey service."""

    url: str = field(repr=False)

    def __str__(self) -> str:
        return without_secrets(self.url)

    def open(self, options: Options) -> Translator:
        from clir.translate.outside.mtmonkey import MTMonkeyTranslator

        return MTMonkeyTranslator.open(self.url)

    @property
    def is_remote(self) -> bool:
        return True


@dataclass(frozen=True)
class HubName(TranslatorName):
    """`hf:MODEL`, or `hf:MODEL:de-en`. The model is a name on the hub or a folder."""

    model: str
    source: str = ""
    target: str = ""

    def __str__(self) -> str:
        return HUB + self.model + (f":{self.source}-{self.target}" if self.source else "")

    def open(self, options: Options) -> Translator:
        from clir.translate.outside.neural import NeuralTranslator

        return NeuralTranslator(self.model, self.source, self.target)

    def paths(self) -> list[Path]:
        return model_files(self.model)

    def settings(self) -> list[str]:
        return [str(replace(self, model="") if self.paths() else self)]

    def relocated(self, path: Relocation, model: Relocation = str) -> TranslatorName:
        return replace(self, model=str(model(self.model)))


@dataclass(frozen=True)
class PluginName(TranslatorName):
    """`plugin:NAME`, or `plugin:NAME:KEY=VALUE`."""

    name: str

    def __str__(self) -> str:
        return PLUGIN + self.name

    def open(self, options: Options) -> Translator:
        made = options.plugins.make(TRANSLATOR, Named.of(self.name))
        return adapt(Translator, "translate", made)

    @property
    def is_plugin(self) -> bool:
        return True


@dataclass(frozen=True)
class EnsembleName(TranslatorName):
    """`A + B`."""

    members: tuple[TranslatorName, ...]

    def __str__(self) -> str:
        return PLUS.join(map(str, self.members))

    def open(self, options: Options) -> Translator:
        return Ensemble([member.open(options) for member in self.members])

    @property
    def is_remote(self) -> bool:
        return any(member.is_remote for member in self.members)

    @property
    def is_plugin(self) -> bool:
        return any(member.is_plugin for member in self.members)

    @property
    def needs_sources(self) -> bool:
        return any(member.needs_sources for member in self.members)

    def paths(self) -> list[Path]:
        return [path for member in self.members for path in member.paths()]

    def files(self) -> list[Path]:
        return [file for member in self.members for file in member.files()]

    def settings(self) -> list[str]:
        return [PLUS.join("".join(member.settings()) for member in self.members)]

    def relocated(self, path: Relocation, model: Relocation = str) -> TranslatorName:
        return EnsembleName(tuple(member.relocated(path, model) for member in self.members))


def parse_translator(name: StrPath | TranslatorName) -> TranslatorName:
    if isinstance(name, TranslatorName):
        return name
    text = os.fspath(name)
    # Path fails on overlong names, where os.path says no.
    if PLUS in text and not os.path.exists(text):  # noqa: PTH110
        return EnsembleName(tuple(parse_translator(each.strip()) for each in text.split(PLUS)))
    if is_url(text):
        return AddressName(text)
    if text.startswith(PLUGIN):
        return PluginName(text.removeprefix(PLUGIN))
    if text.startswith(HUB):
        pair = _HUB_LANGUAGES.search(text, len(HUB))
        model = text[len(HUB) : pair.start() if pair else None]
        return HubName(model, *(pair.groups() if pair else ()))
    if os.path.isfile(f"{text}/config.json"):  # noqa: PTH113
        return HubName(text)
    return LocalName(Path(text))


def parse_labelled(text: str) -> tuple[str, str, TranslatorName]:
    """The source and target language of `de=NAME` or `en-de=NAME`, each empty if not given."""
    if not (label := _LABEL.match(text)):
        return "", "", parse_translator(text)
    return label[1] or label[3], label[2] or "", parse_translator(text[label.end() :])
