"""Digests of source code, by which a recipe notices that what it built is stale."""

import ast
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import xxhash

from clir.runtime.files import checksum

PACKAGE = Path(__file__).parents[1]


@cache
def code_digest(module: str) -> str:
    """Of one of clir's modules, all that it imports from clir, and the models that clir ships."""
    file = _module_files(module, PACKAGE.parent)[-1]
    files = imported_files(file, PACKAGE.parent, lambda name: name.startswith("clir."))
    models = {model for file in files for model in file.parent.glob("*.json")}
    return xxhash.xxh3_64_hexdigest(" ".join(map(checksum, sorted({*files, *models}))).encode())


def imported_files(file: Path, root: Path, wanted: Callable[[str], bool]) -> list[Path]:
    """The file, and those of the `wanted` modules under `root` that it imports, directly or not."""
    found, pending = {file}, [file]
    while pending:
        for name in _imports(pending.pop(), root):
            if wanted(name):
                new = set(_module_files(name, root)) - found
                found |= new
                pending += new
    return sorted(found)


def _imports(file: Path, root: Path) -> Iterator[str]:
    """`from a import b` may name the module `a.b`."""
    with suppress(SyntaxError):  # the import itself reports it
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                package = file.relative_to(root).parts[: -node.level] if node.level else ()
                base = [*package, *filter(None, [node.module])]
                yield from (".".join([*base, alias.name]) for alias in node.names)


def _module_files(module: str, root: Path) -> list[Path]:
    """The module's file, after those of its packages. clir's own `__init__` only lists names."""
    parts = module.split(".")
    paths = [root.joinpath(*parts[: n + 1]) for n in range(len(parts))]
    files = [file for path in paths for file in (path / "__init__.py", Path(f"{path}.py"))]
    return [file for file in files if file.is_file() and file != PACKAGE / "__init__.py"]
