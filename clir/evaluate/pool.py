"""The documents that assessors should judge next."""

from collections.abc import Iterable, Mapping

from clir.formats.runs import ranked


def pool(
    qrels: Mapping[str, Mapping[str, int]],
    runs: Iterable[Mapping[str, Mapping[str, float]]],
    depth: int = 10,
) -> list[tuple[str, str]]:
    """The unjudged topic and document pairs that any run ranks within `depth`.

    They are sorted by id, so that the order tells an assessor nothing about ranks.
    """
    pairs = {
        (topic, document)
        for run in runs
        for topic, scores in run.items()
        for document, _ in ranked(scores)[:depth]
        if document not in qrels.get(topic, ())
    }
    return sorted(pairs)
