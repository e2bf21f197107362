"""The state of each worker, in a shared folder, so that any worker can report the health of all."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

SILENT_SECONDS = 3.0  # a worker that has not reported for this long is gone


class WorkerState(NamedTuple):
    checksum: str  # of the index's manifest
    reload_failed: bool


class Roster(NamedTuple):
    folder: Path
    expected: int

    def report(self, state: WorkerState) -> None:
        draft = self.folder / f"{os.getpid()}.draft"
        draft.write_text(json.dumps(state))
        draft.replace(draft.with_suffix(".worker"))

    def workers(self) -> list[WorkerState]:
        states = []
        for file in self.folder.glob("*.worker"):
            with suppress(FileNotFoundError, ProcessLookupError):
                if os.name == "posix":
                    os.kill(int(file.stem), 0)  # only asks whether the process exists
                if time.time() - file.stat().st_mtime < SILENT_SECONDS:
                    states.append(WorkerState(*json.loads(file.read_bytes())))
        return states
