"""The ceiling of reranking: each topic's best hypothesis, chosen by looking at the judgments."""

from collections.abc import Mapping

from clir.formats.qrels import Qrels
from clir.formats.runs import Run
from clir.rerank.training import precisions
from clir.runtime.progress import track
from clir.runtime.threads import thread_map
from clir.search.searcher import Searcher


def oracle_run(
    searcher: Searcher, topics: Mapping[str, str], qrels: Qrels, k: int
) -> tuple[Run, dict[str, int]]:
    """The run of each topic's first hypothesis with the highest P@10, and its rank from 1."""
    retriever = searcher.retriever

    def best(topic: str) -> tuple[int, dict[str, float]]:
        context = searcher.context(topics[topic])
        place = int(precisions(retriever, context.rankings, qrels.get(topic, {})).argmax())
        keys, scores = retriever.search([context.queries[place]], k)[0]
        return place + 1, dict(zip(retriever.document_ids(keys), scores.tolist(), strict=True))

    results = track(thread_map(best, topics), "Searching topics", len(topics))
    found = dict(zip(topics, results, strict=True))
    ranks = {topic: rank for topic, (rank, _) in found.items() if topic in qrels}
    return Run({topic: hits for topic, (_, hits) in found.items()}), ranks
