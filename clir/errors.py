"""Errors that are the user's to fix. Each prints as one line, with no traceback."""

import importlib
from os import PathLike
from types import ModuleType


class ClirError(Exception):
    """The base of every error that the toolkit raises on purpose."""


class InputError(ClirError):
    """A file, query or setting that cannot be used as it is."""

    def __init__(
        self, problem: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        place = "" if path is None else f"{path}: " if line is None else f"{path}:{line}: "
        super().__init__(place + problem)
        self.problem, self.path, self.line = problem, path, line


class ArtefactError(InputError):
    """An index or model that is missing, damaged, or not the one expected."""


class ServiceError(ClirError):
    """An outside engine or service failed or gave a partial answer."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which command installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ClirError(
            f"{error.name} is not installed; in the clir checkout, run: pip install '.[{extra}]'"
        ) from error
