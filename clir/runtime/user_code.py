"""Running a user's Python file, and telling when the code that it holds has changed."""

import ast
import inspect
import linecache
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

import xxhash

from clir.errors import InputError
from clir.runtime.files import StrPath, checksum
from clir.runtime.source_code import imported_files

_INSTALLED = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
_loaded: dict[Path, tuple[list[str], ModuleType]] = {}


def run_file(path: StrPath) -> ModuleType:
    """Run a file as a module, and again only after it or a file that it imports has changed."""
    file = Path(path).resolve()
    if file.suffix != ".py" or not file.is_file():
        raise InputError("no such Python file; a plug-in is a .py file", path)
    files = _own_files(file)
    edition = list(map(checksum, files))
    if file in _loaded and _loaded[file][0] == edition:
        return _loaded[file][1]
    # A module of such a name may be an older edition, or belong to another folder.
    helpers = {str(each): name for each, name in files.items() if each != file}
    for name, loaded in list(sys.modules.items()):
        if name in helpers.values() or inspect.getattr_static(loaded, "__file__", "") in helpers:
            del sys.modules[name]
    module = ModuleType(f"clir_plugin_{xxhash.xxh3_64_hexdigest(bytes(file))}")
    module.__file__, sys.modules[module.__name__] = str(file), module
    module.__package__ = files[file].rpartition(".")[0]
    before, own = (list(sys.path), sys.dont_write_bytecode), list(map(str, _homes(file)))
    # Python would take cached bytecode for a file of the same size, saved in the same second.
    sys.path[:0], sys.dont_write_bytecode = own, True
    try:
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except Exception as error:
        raise InputError(f"{type(error).__name__}: {error}", path, _line(error, file)) from error
    finally:
        sys.path[:] = dict.fromkeys([*before[0], *sys.path])
        sys.dont_write_bytecode = before[1]
    _loaded[file] = edition, module
    return module


def source_digest(source: str, name: str) -> str:
    """Of the code that `name` may depend on: its file or notebook cell, and the files it imports.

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
        parts += map(checksum, list(_own_files(file.resolve()))[1:])
    return xxhash.xxh3_64_hexdigest("\n".join(parts).encode())


def _own_files(file: Path) -> dict[Path, str]:
    """The file, then those that it imports and that belong neither to a library nor to clir."""
    others = [Path(entry).resolve() for entry in sys.path]
    libraries = [p for p in others if p.name.endswith("-packages")] + _INSTALLED
    homes = _homes(file)
    roots = homes + [p for p in others if not any(map(p.is_relative_to, libraries))]
    module = ".".join(file.relative_to(homes[-1]).with_suffix("").parts)
    return imported_files(file, module, roots, lambda name: name.partition(".")[0] != "clir")


def _homes(file: Path) -> list[Path]:
    """Its folder, and the one above its package if it is in one."""
    top = next(folder for folder in file.parents if not (folder / "__init__.py").is_file())
    return list(dict.fromkeys([file.parent, top]))


def _line(error: Exception, file: Path) -> int | None:
    frames = inspect.getinnerframes(error.__traceback__, 0) if error.__traceback__ else []
    lines = [frame.lineno for frame in frames if frame.filename == str(file)]
    return lines[-1] if lines else error.lineno if isinstance(error, SyntaxError) else None
