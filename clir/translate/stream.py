"""Translation of a stream of lines on all cores, each answer leaving as soon as it is ready."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Queue
from typing import TypeVar

from clir.errors import InputError
from clir.formats.moses_nbest import nbest_line
from clir.runtime.threads import thread_count
from clir.translate.adapt.sentences import SentenceTranslator
from clir.translation import Translator

T = TypeVar("T")
R = TypeVar("R")

READ_AHEAD = 16  # items for each thread


def translate_lines(
    translator: Translator,
    lines: Iterable[tuple[int, str]],
    name: str,
    *,
    nbest: int | None = None,
    alignment: bool = False,
    sentences: bool = False,
) -> Iterator[str]:
    """For each numbered line of the file `name`, its translation or its Moses n-best lines.

    With `sentences` a line is running text, or a single sentence if there is to be a list.
    """
    writer = SentenceTranslator(translator) if sentences else None

    def answer(number: int, line: str) -> list[str]:
        if nbest is None and writer:
            return [writer.translate_text(line)]
        if writer:
            finished = writer.translate_sentence(line, nbest or 1).hypotheses
            hypotheses = tuple(each.hypothesis._replace(text=each.text) for each in finished)
        else:
            hypotheses = translator.translate(line, nbest or 1).hypotheses
        if nbest is None:
            return [hypotheses[0].text]
        return [nbest_line(number - 1, hypothesis, alignment) for hypothesis in hypotheses]

    def located(numbered: tuple[int, str]) -> str:
        try:
            return "\n".join(answer(*numbered)) + "\n"
        except InputError as error:
            if error.path is not None:
                raise
            raise InputError(error.problem, name, numbered[0]) from None

    return _stream_map(located, lines)


def _stream_map(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `thread_map`, but a result never waits for the next item.

    So a program can write a line to our input and wait for its translation.
    """
    threads = thread_count()
    if threads == 1:
        yield from map(function, items)
        return
    pending: Queue[Future[R] | Exception | None] = Queue(READ_AHEAD * threads)
    pool = ThreadPoolExecutor(threads)

    def feed() -> None:
        try:
            for item in items:
                pending.put(pool.submit(function, item))
        except Exception as error:
            pending.put(error)
        pending.put(None)

    threading.Thread(target=feed, daemon=True).start()
    try:
        while (work := pending.get()) is not None:
            if isinstance(work, Exception):
                raise work
            yield work.result()
    finally:
        pool.shutdown(cancel_futures=True)
