"""A user's own feature groups, learners, strategies, rankers and translators, found by name.

Nothing is registered globally, and no artefact names a file: code runs only if the user gives it.
"""

import ast
import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial, update_wrapper
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from clir.errors import InputError
from clir.runtime.pickling import by_reopening
from clir.runtime.user_code import run_file, source_digest

T = TypeVar("T", bound=Callable[..., Any])

FEATURE_GROUP, LEARNER, STRATEGY = "feature group", "learner", "strategy"
RANKER, TRANSLATOR = "ranker", "translator"
# The method that a class of each kind must have.
KINDS = {
    FEATURE_GROUP: "__call__",
    LEARNER: "fit",
    STRATEGY: "query",
    RANKER: "rank",
    TRANSLATOR: "translate",
}
_MARK = "_clir_plugin"


def plugin(kind: str) -> Callable[[T], T]:
    """Marks a function or class as a plug-in, to be named as it is called in Python.

    Its settings are the keyword arguments of the function, or of the class.
    """
    if kind not in KINDS:
        raise InputError(f"write @clir.plugin(KIND), with one of: {', '.join(map(repr, KINDS))}")

    def mark(maker: T) -> T:
        if isinstance(maker, type) and KINDS[kind] not in dir(maker):
            raise InputError(f"the {kind} {maker.__name__} has no method {KINDS[kind]}()")
        setattr(maker, _MARK, Plugin.of(kind, maker, inspect.stack(0)[1].filename))
        return maker

    return mark


class Named(NamedTuple):
    """A method and its settings: `name:key=value,...` in a command, and a table in a recipe."""

    name: str
    settings: Mapping[str, Any] = {}

    @classmethod
    def of(cls, given: "str | Mapping[str, Any] | Named") -> "Named":
        if isinstance(given, Named):
            return given
        if isinstance(given, Mapping):
            if not isinstance(given.get("name"), str):
                raise InputError(f"give a name with the settings {dict(given)}")
            return cls(given["name"], {key: given[key] for key in given if key != "name"})
        name, _, listed = given.partition(":")
        pairs = [item.partition("=") for item in listed.split(",") if listed]
        if not all(key and equals for key, equals, _ in pairs):
            raise InputError(f"write settings as {name}:KEY=VALUE,KEY=VALUE, not {given!r}")
        return cls(name, {key.strip(): _value(text.strip()) for key, _, text in pairs})

    def __str__(self) -> str:
        listed = ",".join(f"{key}={value}" for key, value in self.settings.items())
        return f"{self.name}:{listed}" if listed else self.name


@dataclass(frozen=True)
class Plugin:
    kind: str
    maker: Callable[..., Any]
    digest: str  # of its code
    file: Path | None = None  # if clir ran it, and it was not given as an object

    @classmethod
    def of(cls, kind: str, maker: Callable[..., Any], source: str = "") -> "Plugin":
        """`source` is the file or notebook cell that defines it."""
        return cls(kind, maker, source_digest(source or inspect.getfile(maker), maker.__name__))

    @property
    def name(self) -> str:
        return self.maker.__name__

    @property
    def edition(self) -> str:
        """Empty for an object, since any cell or reload may have changed what it depends on.

        What is built with an empty edition is always stale.
        """
        return self.digest if self.file else ""

    def make(self, settings: Mapping[str, Any]) -> "Instance":
        is_class = isinstance(self.maker, type)
        arguments = [] if is_class else [None] * (1 if self.kind == STRATEGY else 2)
        try:
            inspect.signature(self.maker).bind(*arguments, **settings)
        except TypeError as error:
            raise InputError(f"the {self.kind} {self.name!r}: {error}") from None
        if is_class:
            return Instance(self, settings, self.maker(**settings))
        return Instance(self, settings, update_wrapper(partial(self.maker, **settings), self.maker))

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process cannot import a plug-in's file by its module's name."""
        if self.file:
            return by_reopening(_from_file, self.file, self.kind, self.name, self.digest)
        return Plugin, (self.kind, self.maker, self.digest)


class Instance:
    """A plug-in with its settings. It passes for the user's own object or function."""

    def __init__(self, plugin: Plugin, settings: Mapping[str, Any], made: Any) -> None:
        self._plugin, self._settings, self._made = plugin, dict(settings), made
        self.name = str(Named(plugin.name, settings))

    def __call__(self, *arguments: Any) -> Any:
        return self._made(*arguments)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._made, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._plugin.make, (self._settings,)


class Plugins:
    """Made of Python files, modules, and marked functions and classes."""

    def __init__(self, sources: Any = ()) -> None:
        self._found: dict[tuple[str, str], Plugin] = {}
        for source in sources if isinstance(sources, list | tuple) else [sources]:
            for found in _plugins_in(source):
                if self._found.setdefault((found.kind, found.name), found).maker is not found.maker:
                    raise InputError(f"two plug-ins define the {found.kind} {found.name!r}")

    def __iter__(self) -> Iterator[Plugin]:
        return iter(self._found.values())

    def of_kind(self, kind: str) -> dict[str, Plugin]:
        return {name: found for (its, name), found in self._found.items() if its == kind}

    def make(self, kind: str, named: Named, ours: Mapping[str, Any] = {}) -> Any:
        """One of `ours`, or a plug-in with the given settings."""
        theirs = self.of_kind(kind)
        if clash := theirs.keys() & ours.keys():
            raise InputError(f"clir has a {kind} {min(clash)!r} of its own; rename the plug-in")
        if named.name in theirs:
            return theirs[named.name].make(named.settings)
        if named.name not in ours:
            choices = f"choose from {', '.join([*ours, *theirs])}, or " * bool(ours or theirs)
            problem = f"unknown {kind} {named.name!r}; {choices}name its file as a plug-in"
            raise InputError(f"{problem} (--plugin FILE, or the key plugins)")
        if named.settings:
            raise InputError(f"the {kind} {named.name!r} has no setting {min(named.settings)!r}")
        return ours[named.name]

    @property
    def editions(self) -> dict[str, str]:
        return {f"{kind} {name}": found.edition for (kind, name), found in self._found.items()}


def _plugins_in(source: Any) -> Iterable[Plugin]:
    if isinstance(source, Plugins | Plugin):
        return source if isinstance(source, Plugins) else [source]
    file = Path(source).resolve() if isinstance(source, str | os.PathLike) else None
    module = run_file(source) if file else source
    members = vars(module).values() if isinstance(module, ModuleType) else [module]
    # A subclass inherits the mark, but is no plug-in itself.
    marks = [vars(m).get(_MARK) for m in members if inspect.isfunction(m) or inspect.isclass(m)]
    if not any(marks):
        raise InputError(f"{source}: nothing is marked with @clir.plugin(KIND)")
    return [replace(mark, file=file) for mark in marks if mark]


def _from_file(file: Path, kind: str, name: str, digest: str) -> Plugin:
    found = Plugins(file).of_kind(kind).get(name)
    if found is None or found.digest != digest:
        raise InputError(f"{name} has changed since it was pickled", file)
    return found


def _value(text: str) -> Any:
    """A number, or a truth value as Python or TOML spells it; anything else is text."""
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError):
        return text
