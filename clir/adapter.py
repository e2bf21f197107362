"""Lets a user's object or function stand where a protocol is wanted.

A protocol gives a default for all but its main members. Our classes inherit those defaults, and
an adapter supplies them to a user's, so no caller has to ask what it holds.
"""

from collections.abc import Mapping
from types import FunctionType, MethodType
from typing import Any, Protocol

from clir.errors import InputError


class Stage(Protocol):
    """What strategies and rankers have in common."""

    # For messages and the settings of runs.
    name: str = ""
    # What else to record beside a run.
    settings: Mapping[str, Any] = {}
    # True if it holds no connection or native thread, so that the process may fork.
    self_contained: bool = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.name = vars(cls).get("name", cls.__name__)


class Adapter:
    """An attribute comes from `members`, or else from `given`, or else from the protocol."""

    def __init__(self, protocol: type, given: object, members: Mapping[str, Any]) -> None:
        self._protocol, self._given = protocol, given
        vars(self).update(members)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return getattr(self._given, name)
        except AttributeError:
            default = getattr(self._protocol, name)
        if isinstance(default, property):
            return default.__get__(self)
        return MethodType(default, self) if isinstance(default, FunctionType) else default

    def __repr__(self) -> str:
        return repr(self._given)


def adapt(protocol: type, method: str, given: Any, **members: Any) -> Any:
    """`given` with all of the protocol's members. A function serves as the main `method`."""
    if not members and (protocol in type(given).__mro__ or isinstance(given, Adapter)):
        return given
    if isinstance(given, type):
        given = given()
    if not hasattr(given, method):
        if not callable(given):
            kind = protocol.__name__.lower()
            raise InputError(
                f"{given!r} is no {kind}: give a function, or an object with {method}()"
            )
        members[method] = given
    called = getattr(given, "__name__", type(given).__name__)
    return Adapter(protocol, given, {"name": getattr(given, "name", called)} | members)
