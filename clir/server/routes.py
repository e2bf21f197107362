"""The routes for search and for status. Replies are typed by `schemas`, so none is revalidated."""

from typing import Annotated, Any

import orjson
from fastapi import FastAPI, HTTPException, Query
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.responses import PlainTextResponse, Response

from clir.limits import QUERY_CHARACTERS
from clir.server import replies, schemas
from clir.server.settings import HITS, OFFSET
from clir.server.worker import Worker

Text = Annotated[str, Query(max_length=QUERY_CHARACTERS, description="The query.")]
Language = Annotated[
    str, Query(max_length=20, description="A code from /languages. Default: detect it.")
]
Forced = Annotated[
    str, Query(max_length=QUERY_CHARACTERS, description="Search for this translation instead.")
]

_PROBLEMS = {
    400: "The body is empty or not a JSON object.",
    401: "The API key is missing or wrong.",
    404: "No such document.",
    414: "The URL is too long.",
    422: "A parameter cannot be used.",
    502: "A remote translator failed.",
    503: "Overloaded; try again.",
}


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {s: {"model": schemas.Problem, "description": _PROBLEMS[s]} for s in (401, *statuses)}


def reply(content: object, close: bool = False) -> Response:
    body = orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, 200, {"Connection": "close"} if close else None, "application/json")


def add_search_routes(api: FastAPI, worker: Worker) -> None:
    @api.get("/search", response_model=schemas.SearchReply, responses=problems(422, 502, 503))
    async def search(
        q: Text,
        lang: Language = "",
        k: Annotated[int, Query(ge=1, le=HITS)] = 10,
        offset: Annotated[int, Query(ge=0, le=OFFSET)] = 0,
        translation: Forced = "",
        translate: Annotated[bool, Query(description="Translate titles and snippets.")] = False,
        features: Annotated[bool, Query(description="Add each alternative's features.")] = False,
    ) -> Response:
        """Translate a query and search for it."""
        service = worker.service
        answer = await worker.searches.run(
            lambda: replies.search(service, q, lang, translation, k, offset, features)
        )
        if translate:
            await worker.translations.run(lambda: replies.translate_hits(service, q, answer))
        worker.metrics.searches.labels(answer["language"]).inc()
        return reply(answer, close=worker.is_crowded)

    @api.get("/rewrite", response_model=schemas.RewriteReply, responses=problems(422, 502, 503))
    async def rewrite(
        q: Text,
        lang: Language = "",
        translation: Forced = "",
        field: Annotated[
            tuple[str, ...], Query(max_length=20, description="OpenSearch fields to search.")
        ] = (),
    ) -> Response:
        """The weighted query, for an engine of your own."""
        service = worker.service
        answer = await worker.searches.run(
            lambda: replies.rewrite(service, q, lang, translation, field)
        )
        return reply(answer, close=worker.is_crowded)

    @api.get(
        "/documents/{id:path}", response_model=schemas.Document, responses=problems(404, 422, 503)
    )
    async def document(id: str) -> Response:
        """A stored document. Percent-encode its id."""
        index = worker.service.index
        if found := await worker.searches.run(lambda: index.document(id)):
            return reply(found._asdict())
        raise HTTPException(404, "there is no such document")


def add_status_routes(api: FastAPI, worker: Worker) -> None:
    @api.get("/languages", response_model=schemas.Languages, responses=problems())
    async def languages() -> Response:
        """The languages of queries, and the pairs of /translate."""
        return reply(replies.languages(worker.service))

    @api.get("/health")
    async def health() -> schemas.Health:
        """The state of all workers. It needs no key, and answers however busy the service is."""
        workers = worker.roster.workers()
        stale = sum(state.reload_failed for state in workers)
        return {
            "status": "degraded" if stale or len(workers) < worker.roster.expected else "ok",
            "workers": len(workers),
            "workers_expected": worker.roster.expected,
            "stale_workers": stale,
            "indexes": sorted({state.checksum for state in workers}),
        }

    @api.get("/metrics", response_class=PlainTextResponse, responses=problems())
    async def metrics() -> Response:
        """Prometheus metrics, summed over the workers."""
        return Response(worker.metrics.text(), media_type=CONTENT_TYPE_LATEST)
