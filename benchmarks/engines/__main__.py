"""One engine's process: `ENGINE build DOCUMENTS FOLDER THREADS`, or `ENGINE search FOLDER`.

A search reads `[[k, [[query text, ...] for each topic]], ...]` and ends its output with a line of
`[[seconds a topic, the top ids of each topic's first query], ...]`.
"""

import importlib
import json
import sys
from pathlib import Path

from benchmarks.engines import Searcher
from benchmarks.harness import seconds_per_item

_COMPARED_TOPICS = 50


def time_search(
    searcher: Searcher, topics: list[list[str]], k: int, may_batch: bool
) -> tuple[float, list[list[str]]]:
    def search(queries: object) -> object:
        return searcher.search(queries, k)

    seconds = seconds_per_item(search, [searcher.prepare(texts) for texts in topics], budget=3)
    if may_batch:
        batch = searcher.prepare([text for texts in topics for text in texts])
        seconds = min(seconds, seconds_per_item(search, [batch], budget=3) / len(topics))
    firsts = [searcher.prepare(texts[:1]) for texts in topics[:_COMPARED_TOPICS]]
    return seconds, [searcher.ids(search(queries)) for queries in firsts]


def main(name: str, action: str, *arguments: str) -> None:
    engine = importlib.import_module(f"benchmarks.engines.{name}")
    if action == "build":
        documents, folder, threads = arguments
        engine.build(Path(documents), Path(folder), int(threads))
    else:
        searcher = engine.Searcher(Path(arguments[0]))
        # Peers get the better of a call for each topic and one call for all; clir gets the first.
        timed = [time_search(searcher, ts, k, name != "clir") for k, ts in json.load(sys.stdin)]
        print(f"\n{json.dumps(timed)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
