"""What OpenSearch costs as a collection grows: `python -m benchmarks.opensearch_costs --help`.

Use a server that is doing nothing else, since all its CPU time is counted.
"""

import resource
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import report
from benchmarks.harness import Comparison, Result
from clir.formats.topics import read_topics
from clir.index.opensearch.bulk import index_documents
from clir.index.opensearch.client import Client
from clir.search.searcher import Searcher

TOPICS = 100


def cpu_times(client: Client, work: Callable[[], object], items: int) -> tuple[Result, Result]:
    """Our CPU time for each item, and the server's."""

    def server_seconds() -> float:
        time.sleep(1.1)  # the server keeps its figures for a second
        nodes = client.request("GET", "/_nodes/stats/process")["nodes"].values()
        return sum(node["process"]["cpu"]["total_in_millis"] for node in nodes) / 1000

    server, ours = server_seconds(), time.process_time()
    work()
    server, ours = server_seconds() - server, time.process_time() - ours
    return Result("clir", ours / items), Result("OpenSearch", server / items)


def indexing(client: Client, address: str, documents: Path, size: int) -> Comparison:
    with documents.open("rb") as file, tempfile.NamedTemporaryFile() as part:
        part.writelines(islice(file, size))
        part.flush()
        ours, server = cpu_times(client, partial(index_documents, part.name, address), size)
        work = f"index a document of {part.tell() / size:.0f} bytes"
    client.request("POST", f"/{client.name}/_flush")
    store = client.request("GET", f"/{client.name}/_stats/store")["_all"]["primaries"]["store"]
    disk, peak = store["size_in_bytes"], 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    server = server._replace(disk_bytes=disk, note=f"{disk / size:.0f} bytes a document")
    return Comparison(work, ours._replace(peak_bytes=peak), [server])


def searching(client: Client, searcher: Searcher, strategy: str, texts: list[str]) -> Comparison:
    searcher.search("warm up")
    ours, server = cpu_times(client, lambda: [*map(searcher.search, texts)], len(texts))
    return Comparison(f"search, {strategy}", ours, [server])


def main(
    address: Annotated[str, typer.Argument(help="An OpenSearch index to overwrite.")],
    documents: Annotated[Path, typer.Argument(exists=True, help="A JSONL file.")],
    sizes: Annotated[list[int], typer.Argument(min=1, help="Numbers of documents.")],
    topics: Annotated[Path, typer.Option()],
    translator: Annotated[str, typer.Option()],
    reranker: Annotated[str, typer.Option()],
) -> None:
    """CPU time and disk space, by collection size."""
    client, texts = Client(address), [*read_topics(topics).values()][:TOPICS]
    print(f"CPU times, measured on {report.hardware()}.", flush=True)
    for size in sizes:
        comparisons = [indexing(client, address, documents, size)]
        for strategy in ("first-best", "rerank", "default"):
            searcher = Searcher.open(address, translator, reranker, strategy)
            comparisons.append(searching(client, searcher, strategy, texts))
        print(f"\n## {size:,} documents\n\n{report.table(comparisons).rstrip()}", flush=True)


if __name__ == "__main__":
    typer.run(main)
