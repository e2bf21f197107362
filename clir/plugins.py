"""A user's own feature groups, learners, strategies, rankers and translators, found by name.

Nothing is registered globally, and no artefact names a file: code runs only if the user gives it.
"""

import ast
import inspect
import linecache
import os
import sys
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

import xxhash

from clir.errors import InputError
from clir.runtime.files import StrPath, checksum
from clir.runtime.pickling import by_reopening
from clir.runtime.source_code import imported_files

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
_loaded: dict[Path, tuple[list[str], ModuleType]] = {}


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
    digest: str  # of its code; empty if that cannot be read

    @classmethod
    def of(cls, kind: str, maker: Callable[..., Any], source: str = "") -> "Plugin":
        """`source` is the file or notebook cell that defines it."""
        return cls(kind, maker, _source_digest(source or inspect.getfile(maker), maker.__name__))

    @property
    def name(self) -> str:
        return self.maker.__name__

    def make(self, settings: Mapping[str, Any]) -> "Instance":
        try:
            signature = inspect.signature(self.maker)
            is_class = isinstance(self.maker, type)
            (signature.bind if is_class else signature.bind_partial)(**settings)
        except TypeError as error:
            raise InputError(f"the {self.kind} {self.name!r}: {error}") from None
        made = self.maker(**settings) if is_class else partial(self.maker, **settings)
        return Instance(self, settings, made)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process cannot import a plug-in's file by its module's name."""
        for file, (_, module) in _loaded.items():
            if module.__name__ == self.maker.__module__:
                return by_reopening(_from_file, file, self.name, self.digest)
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
        self.files: list[Path] = []
        for source in sources if isinstance(sources, list | tuple) else [sources]:
            for found in self._plugins_in(source):
                if self._found.setdefault((found.kind, found.name), found) != found:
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
    def digests(self) -> dict[str, str]:
        return {f"{kind} {name}": found.digest for (kind, name), found in self._found.items()}

    def _plugins_in(self, source: Any) -> Iterable[Plugin]:
        if isinstance(source, Plugins):
            self.files += source.files
            return source
        if isinstance(source, Plugin):
            return [source]
        if is_file := isinstance(source, str | os.PathLike):
            self.files.append(Path(source))
        module = _load(source) if is_file else source
        members = vars(module).values() if isinstance(module, ModuleType) else [module]
        # A subclass inherits the mark, but is no plug-in itself.
        marks = [vars(m).get(_MARK) for m in members if inspect.isfunction(m) or inspect.isclass(m)]
        if not any(marks):
            raise InputError(f"{source}: nothing is marked with @clir.plugin(KIND)")
        return filter(None, marks)


def _source_digest(source: str, name: str) -> str:
    """Of the code that `name` may depend on, in its file or notebook cell and the files beside it.

    Comments do not count, nor do other plug-ins that it never mentions.
    """
    linecache.checkcache(source)
    try:
        body = ast.parse("".join(linecache.getlines(source))).body
    except SyntaxError:
        return ""
    others = {
        node.name: node
        for node in body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name != name
        if any("plugin(" in ast.unparse(decorator) for decorator in node.decorator_list)
    }
    kept = [node for node in body if node not in others.values()]
    for node in kept:  # grows as other plug-ins are found to be used
        used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        kept += [others.pop(other) for other in sorted(used & others.keys())]
    parts = list(map(ast.unparse, kept))
    if (file := Path(source)).is_file():
        parts += [checksum(each) for each in _own_files(file) if each != file]
    return xxhash.xxh3_64_hexdigest("\n".join(parts).encode()) if body else ""


def _own_files(file: Path) -> list[Path]:
    """A plug-in's file and those beside it that it imports. A checkout of clir may be there too."""
    return imported_files(file, file.parent, lambda name: name.partition(".")[0] != "clir")


def _load(path: StrPath) -> ModuleType:
    """Run a file as a module, and again only after it or a file that it imports has changed."""
    file = Path(path).resolve()
    if file.suffix != ".py" or not file.is_file():
        raise InputError("no such Python file; a plug-in is a .py file", path)
    files = _own_files(file)
    edition = list(map(checksum, files))
    if file in _loaded and _loaded[file][0] == edition:
        return _loaded[file][1]
    if file in _loaded:
        for name, module in list(sys.modules.items()):
            if Path(vars(module).get("__file__") or "") in files:
                del sys.modules[name]
    module = ModuleType(f"clir_plugin_{xxhash.xxh3_64_hexdigest(bytes(file))}")
    module.__file__, sys.modules[module.__name__] = str(file), module
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    try:
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except Exception as error:
        raise InputError(f"{type(error).__name__}: {error}", path, _line(error, file)) from error
    _loaded[file] = edition, module
    return module


def _line(error: Exception, file: Path) -> int | None:
    frames = inspect.getinnerframes(error.__traceback__, 0) if error.__traceback__ else []
    lines = [frame.lineno for frame in frames if frame.filename == str(file)]
    return lines[-1] if lines else error.lineno if isinstance(error, SyntaxError) else None


def _from_file(file: Path, name: str, digest: str) -> Plugin:
    found = getattr(vars(_load(file)).get(name), _MARK, None)
    if found is None or found.digest != digest:
        raise InputError(f"{name} has changed since it was pickled", file)
    return found


def _value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
