"""Loads documents into a new generation, which takes the old one's place only when it is whole."""

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from clir.errors import InputError, ServiceError
from clir.formats.documents import Record, read_documents
from clir.formats.sources import listed
from clir.index.build import Paths
from clir.index.opensearch import client as transport
from clir.index.opensearch.client import PASSING, Client, Json, Refused, describe, json_lines
from clir.index.opensearch.layout import ID, TERMS, WORDS_ID, current_generation, definition
from clir.index.outside import count_words
from clir.runtime.progress import log, track
from clir.runtime.threads import thread_map
from clir.text.analyzer import Analyzer

BATCH_DOCUMENTS = 2_000
BATCH_BYTES = 2**22
MOST_WORDS = 500_000
_MOST_CHUNKS = 2**19
_MOST_REQUESTS = 4
_ID_BYTES = 512  # the server's limit
_CONFLICT = 409


class Item(NamedTuple):
    id: str
    path: str
    line: int
    lines: bytes


def index_documents(
    paths: Paths, address: str, language: str = "en", encoding: str = "utf-8", shards: int = 1
) -> int:
    """Index the documents of some files or folders at `address`, and return their number."""
    paths, analyzer, client = listed(paths), Analyzer(language), Client(address)
    if shards < 1:
        raise InputError(f"the number of shards must be at least 1, not {shards}")
    version = client.request("GET", "/").get("version", {})
    major = str(version.get("number")).partition(".")[0]
    # Earlier releases multiply scores by k1 + 1, which a reranker's features do not expect.
    if version.get("distribution") != "opensearch" or not major.isdecimal() or int(major) < 3:
        raise client.error("the server is not OpenSearch 3 or later")
    current_generation(client)  # refuses another's index before any work is done
    name = f"{client.name}-clir-{secrets.token_hex(6)}"
    client.once("PUT", f"/{name}", definition(language, shards))
    try:
        count = _fill(client, name, read_documents(paths, encoding), analyzer)
        if not count:
            raise InputError("no documents found", ", ".join(map(str, paths)))
        actions: list[Json] = [{"add": {"index": name, "alias": client.name}}]
        if old := current_generation(client):
            actions.append({"remove_index": {"index": old[0]}})
    except BaseException:
        try:
            client.once("DELETE", f"/{name}")
        except ServiceError:
            log.warning("The unfinished index %s is still on the server; delete it", name)
        raise
    # If this reply is lost the change may still have been made, so nothing is deleted after it.
    client.once("POST", "/_aliases", {"actions": actions})
    return count


def _fill(client: Client, name: str, records: Iterable[Record], analyzer: Analyzer) -> int:
    words: Counter[str] = Counter()
    batches = _batches(track(records, "Indexing documents"), analyzer, words)
    count = sum(thread_map(lambda batch: _send(client, name, batch), batches, _MOST_REQUESTS))
    table = dict(words.most_common(MOST_WORDS))
    lines = json_lines([{"create": {"_id": WORDS_ID}}, {"words": table}])
    _send(client, name, [Item(WORDS_ID, client.address, 0, lines)])
    client.retrying(lambda: client.once("POST", f"/{name}/_refresh"), transport.BULK_WAITS)
    (counted,) = client.whole([client.request("GET", f"/{name}/_count")])
    if (held := counted["count"] - 1) != count:
        raise client.error(f"holds {held:,} of the {count:,} documents sent; is an id repeated?")
    facts = definition(analyzer.language, 1)["mappings"]["_meta"]["clir"] | {"documents": count}
    client.request("PUT", f"/{name}/_mapping", {"_meta": {"clir": facts}})
    # Replicas that are still being copied become searchable by this.
    client.request("PUT", f"/{name}/_settings", {"refresh_interval": None})
    return count


def _batches(
    records: Iterable[Record], analyzer: Analyzer, words: Counter[str]
) -> Iterator[list[Item]]:
    """Also counts the commonest words, in bounded memory."""
    batch: list[Item] = []
    chunks: Counter[str] = Counter()
    size = 0
    for id, title, text, path, line in records:
        if len(id.encode()) > _ID_BYTES:
            raise InputError(f"OpenSearch takes ids of at most {_ID_BYTES} bytes", path, line)
        terms = " ".join(analyzer.terms(title) + analyzer.terms(text))
        source = {ID: id, "title": title, "text": text, TERMS: terms}
        # Unlike `index`, `create` refuses a repeated id, so no list of ids is kept here.
        batch.append(Item(id, path, line, json_lines([{"create": {"_id": id}}, source])))
        size += len(batch[-1].lines)
        chunks.update(f"{title} {text}".split())
        if len(chunks) > _MOST_CHUNKS:
            _add_words(words, chunks, analyzer)
        if len(batch) == BATCH_DOCUMENTS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    _add_words(words, chunks, analyzer)
    if batch:
        yield batch


def _add_words(words: Counter[str], chunks: Counter[str], analyzer: Analyzer) -> None:
    words.update(count_words(chunks, analyzer))
    chunks.clear()
    if len(words) > 4 * MOST_WORDS:
        for word, _ in words.most_common()[2 * MOST_WORDS :]:
            del words[word]


def _send(client: Client, name: str, batch: list[Item]) -> int:
    """Send again only what the server was too busy for."""
    pending, in_doubt = batch, False

    def attempt() -> None:
        nonlocal pending, in_doubt
        body = b"".join(item.lines for item in pending)
        try:
            path = f"/{name}/_bulk?filter_path=items.*.status,items.*.error"
            reply = client.once("POST", path, body)
        except Refused as error:
            in_doubt |= error.status != 429
            raise
        busy = []
        for item, answer in zip(pending, client.items(reply, "items", len(pending)), strict=True):
            status, cause = answer["create"]["status"], answer["create"].get("error")
            if status in PASSING:
                busy.append((item, status, cause))
            # After a lost reply a conflict may be with our own attempt; the final count tells.
            elif status == _CONFLICT and not in_doubt:
                problem = f"the document id {item.id!r} is used more than once"
                raise InputError(problem, item.path, item.line)
            elif cause and status != _CONFLICT:
                problem = f"OpenSearch refused the document {item.id!r}: {describe(cause)}"
                raise InputError(problem, item.path, item.line)
        if busy:
            pending = [item for item, _, _ in busy]
            in_doubt |= any(status != 429 for _, status, _ in busy)
            raise client.refusal(*busy[0][1:])

    client.retrying(attempt, transport.BULK_WAITS)
    return len(batch)
