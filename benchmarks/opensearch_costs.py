"""What OpenSearch costs as a collection grows: `python -m benchmarks.opensearch_costs --help`.

Use a server that is doing nothing else, since all its CPU time is counted.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from clir.formats.topics import read_topics
from clir.index.opensearch.bulk import index_documents
from clir.index.opensearch.client import Client
from clir.search.searcher import Searcher

TOPICS = 100


@contextmanager
def costs(client: Client, name: str, items: int) -> Iterator[None]:
    def server_ms() -> int:
        time.sleep(1.1)  # the server keeps its figures for a second
        nodes = client.request("GET", "/_nodes/stats/process")["nodes"].values()
        return sum(node["process"]["cpu"]["total_in_millis"] for node in nodes)

    server, ours = server_ms(), time.process_time()
    yield
    server_each, our_each = (server_ms() - server) / items, (time.process_time() - ours) / items
    print(
        f"  {name}: CPU ms each: server {server_each:.2f}, ours {1000 * our_each:.2f}", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="CPU time and disk space, by collection size.")
    parser.add_argument("address", help="An OpenSearch index to overwrite.")
    parser.add_argument("documents", type=Path, help="A JSONL file.")
    parser.add_argument("sizes", type=int, nargs="+")
    for name in ("--topics", "--translator", "--reranker"):
        parser.add_argument(name, required=True)
    given = parser.parse_args()
    client, topics = Client(given.address), [*read_topics(given.topics).values()][:TOPICS]
    for size in given.sizes:
        with given.documents.open("rb") as file, tempfile.NamedTemporaryFile() as part:
            part.writelines(islice(file, size))
            part.flush()
            print(f"{size:,} documents of {part.tell() / size:.0f} bytes")
            with costs(client, "indexing", size):
                index_documents(part.name, given.address)
        client.request("POST", f"/{client.name}/_flush")
        store = client.request("GET", f"/{client.name}/_stats/store")["_all"]["primaries"]["store"]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"  {store['size_in_bytes'] / size:.0f} bytes each on disk; our peak {peak:.0f} MB")
        for strategy in ("first-best", "rerank", "default"):
            searcher = Searcher.open(given.address, given.translator, given.reranker, strategy)
            searcher.search("warm up")
            with costs(client, strategy, len(topics)):
                for text in topics:
                    searcher.search(text)


if __name__ == "__main__":
    main()
