"""The Java of Pyserini, on one thread of its own.

Pyjnius keeps a method's receiver in state that all threads share, and threads that end while
attached to the JVM leak. So no Java object is touched anywhere else.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

import orjson

from clir.errors import ClirError, ServiceError, import_extra

P = ParamSpec("P")
T = TypeVar("T")

# Ctrl-C stays Python's, and Lucene keeps its notices to itself.
_OPTIONS = (
    "-Xrs",
    f"-Djava.util.logging.config.file={os.devnull}",
    "-Dslf4j.internal.verbosity=WARN",
)
_NEEDS_JAVA = "a Lucene index needs Java 21; set JAVA_HOME to it"


@cache
def _thread() -> tuple[int, ThreadPoolExecutor]:
    """With the process that started it."""
    return os.getpid(), ThreadPoolExecutor(1, "java")


def in_java(function: Callable[P, T]) -> Callable[P, T]:
    """Run on the Java thread. Such functions must not call each other."""

    def guarded(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        except Exception as error:
            if type(error).__name__ != "JavaException":
                raise
            raise ServiceError(f"Lucene: {str(error).splitlines()[0]}") from None

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        process, thread = _thread()
        if process != os.getpid():
            raise ClirError('Java does not survive a fork; start processes by the method "spawn"')
        return thread.submit(guarded, *args, **kwargs).result()

    return call


@cache
def java(name: str) -> Any:
    return _pyserini().autoclass(name)


def lucene(name: str) -> Any:
    return java(f"org.apache.lucene.{name}")


def to_python(value: Any) -> Any:
    """A Java structure in one crossing, where reading it would take one for each element."""
    return orjson.loads(_mapper().writeValueAsString(value))


@cache
def _mapper() -> Any:
    return java("com.fasterxml.jackson.databind.ObjectMapper")()


@cache
def _pyserini() -> Any:
    """Only `pyclass` is imported: the rest of Pyserini loads torch and asks for an OpenAI key."""
    import_extra("pyserini", "pyserini")
    settings = import_extra("jnius_config", "pyserini")
    if not settings.vm_running:
        settings.add_options(*_OPTIONS)
    try:
        module = import_extra("pyserini.pyclass", "pyserini")
        module.autoclass("io.anserini.index.Constants")
    except ClirError:
        raise
    except Exception as error:  # Pyjnius has no narrower one for a missing JVM
        cause = str(error).partition("\n")[0]
        if "ClassNotFound" in cause or "NoClassDefFound" in cause:
            raise ClirError("Java was started without Pyserini; open the index first") from error
        raise ClirError(f"{_NEEDS_JAVA} ({cause})") from error
    return module
