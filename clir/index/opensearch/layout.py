"""What an index of ours looks like on the server.

The name that users give is an alias of the current generation. Documents are analysed here and
sent as terms, so the server's terms are those of the embedded index and of a reranker's resources.
"""

from clir.bm25 import BM25
from clir.index.opensearch.client import Client, Json, Refused
from clir.text.normalize import SNOWBALL

FORMAT = 1
TERMS = "terms"
ID = "id"
# The document that holds the collection's word counts. No real id has a space.
WORDS_ID = "clir words"
MOST_HITS = 100_000


def definition(language: str, shards: int) -> Json:
    return {
        "settings": {
            "number_of_shards": shards,
            "auto_expand_replicas": "0-1",
            "refresh_interval": "-1",
            "max_result_window": MOST_HITS,
            "similarity": {"default": {"type": "BM25", "k1": BM25.k1, "b": BM25.b}},
        },
        "mappings": {
            "_meta": {"clir": {"format": FORMAT, "language": language, "snowball": SNOWBALL}},
            "dynamic": False,  # titles and texts are kept, but not indexed
            "_source": {"excludes": [TERMS, ID]},
            "properties": {
                ID: {"type": "keyword", "index": False},
                TERMS: {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
            },
        },
    }


def current_generation(client: Client) -> tuple[str, Json] | None:
    """The name and description of the index that the address leads to, if there is one."""
    try:
        found = client.request("GET", f"/{client.name}")
    except Refused as error:
        if error.status == 404:
            return None
        raise
    if len(found) != 1 or client.name in found or not facts_of(*found.values()):
        raise client.error("is an index that `clir index` did not make; choose another name")
    return found.popitem()


def facts_of(description: Json) -> Json:
    return description.get("mappings", {}).get("_meta", {}).get("clir", {})
