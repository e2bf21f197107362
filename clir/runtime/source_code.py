"""Digests of source code, by which a recipe notices that what it built is stale."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import accumulate
from pathlib import Path

import xxhash

from clir.runtime.files import checksum

PACKAGE = Path(__file__).parents[1]


@cache
def code_digest(module: str) -> str:
    """Of one of clir's modules, and all that it imports from clir."""
    roots = [PACKAGE.parent]
    file = list(_module_files(module, roots))[-1]
    files = imported_files(file, module, roots, lambda name: name.startswith("clir."))
    return xxhash.xxh3_64_hexdigest(" ".join(map(checksum, sorted(files))).encode())


def imported_files(
    file: Path, module: str, roots: Sequence[Path], wanted: Callable[[str], bool]
) -> dict[Path, str]:
    """The file, and those of the `wanted` modules under `roots` that it imports, directly or not.

    Each comes with the name of its module.
    """
    found, pending = {file: module}, [file]
    for importer in pending:  # grows as files are found
        for name in filter(wanted, _imports(importer, found[importer])):
            new = {f: its for f, its in _module_files(name, roots).items() if f not in found}
            found |= new
            pending += new
    return found


def _imports(file: Path, module: str) -> Iterator[str]:
    """`from a import b` may name the module `a.b`."""
    parts = [*module.split("."), *["__init__"] * (file.stem == "__init__")]
    with suppress(SyntaxError):  # the import itself reports it
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = [*parts[: -node.level], *filter(None, [node.module])]
                yield from (".".join([*base, alias.name]) for alias in node.names)


def _module_files(module: str, roots: Sequence[Path]) -> dict[Path, str]:
    """The module's file, after those of its packages. clir's own `__init__` only lists names."""
    names = list(accumulate(module.split("."), "{}.{}".format))
    for root in roots:
        found = {
            file: name
            for name in names
            for suffix in ("/__init__.py", ".py")
            if (file := root / (name.replace(".", "/") + suffix)).is_file()
            if file != PACKAGE / "__init__.py"
        }
        if found:
            return found
    return {}
