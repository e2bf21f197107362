"""A `clir serve` on loopback, and a light load generator for it."""

import asyncio
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import ProcessError

LOOPBACK = "127.0.0.1"
STARTUP_SECONDS = 300
REPLY_SECONDS = 10

_Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Server(NamedTuple):
    process: subprocess.Popen[bytes]
    port: int
    log: Path

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"

    def workers(self) -> list[int]:
        """The ids of the worker processes, from Linux's /proc; none if there is one worker."""
        pid = self.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return [
            int(c) for c in children if b"spawn_main" in Path(f"/proc/{c}/cmdline").read_bytes()
        ]


@contextmanager
def running_server(*options: object, env: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Start on a free port and wait until it is ready."""
    command = [sys.executable, "-m", "clir", "serve", "--port", "0", *map(str, options)]
    with tempfile.NamedTemporaryFile() as file:
        log, deadline = Path(file.name), time.monotonic() + STARTUP_SECONDS
        environment = {**os.environ, **(env or {})}
        process = subprocess.Popen(command, stdout=file, stderr=file, env=environment)
        try:
            while not (ready := re.search(r"Serving on http://.*:(\d+)/", log.read_text())):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise ProcessError(f"clir serve did not start\n{log.read_text()[-2000:]}")
                time.sleep(0.05)
            yield Server(process, int(ready[1]), log)
        finally:
            process.terminate()
            process.wait(STARTUP_SECONDS)


class Answer(NamedTuple):
    due: float  # seconds from the start
    seconds: float
    status: int  # 0 if there was no whole reply


def generate_load(
    port: int,
    paths: Sequence[str],
    rate: float,
    seconds: float,
    each_second: Callable[[int], object] = lambda _: None,
) -> list[Answer]:
    """Request the paths in turn at random moments, whether or not earlier ones were answered.

    A latency counts from when its request was due, so a stall anywhere shows in full.
    """
    return asyncio.run(_generate(port, paths, rate, seconds, each_second))


async def _generate(
    port: int,
    paths: Sequence[str],
    rate: float,
    seconds: float,
    each_second: Callable[[int], object],
) -> list[Answer]:
    idle: list[_Connection] = []
    answers: list[Answer] = []
    draw = random.Random(0)
    moments = sorted(draw.uniform(0, seconds) for _ in range(round(rate * seconds)))
    start = time.perf_counter()

    async def ask(path: str, due: float) -> None:
        status = 0
        with suppress(OSError, EOFError):
            async with asyncio.timeout(REPLY_SECONDS):
                status = await _get(port, path, idle)
        answers.append(Answer(due, time.perf_counter() - start - due, status))

    async def tick() -> None:
        for second in range(1, int(seconds) + 1):
            await asyncio.sleep(start + second - time.perf_counter())
            await asyncio.to_thread(each_second, second)

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(tick())
        for number, due in enumerate(moments):
            await asyncio.sleep(start + due - time.perf_counter())
            tasks.create_task(ask(paths[number % len(paths)], due))
    for _, writer in idle:
        writer.close()
    return answers


async def _get(port: int, path: str, idle: list[_Connection]) -> int:
    while idle and idle[-1][0].at_eof():
        idle.pop()[1].close()
    reader, writer = idle.pop() if idle else await asyncio.open_connection(LOOPBACK, port)
    try:
        writer.write(f"GET {path} HTTP/1.1\r\nHost: {LOOPBACK}\r\n\r\n".encode())
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
    except BaseException:
        writer.close()
        raise
    if b"connection: close" in head:
        writer.close()
    else:
        idle.append((reader, writer))
    return int(head.split()[1])
