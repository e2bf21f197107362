"""/translate: the public API of MTMonkey (github.com/ufal/mtmonkey, API.md)."""

import time
import uuid
from typing import Annotated, Any, Literal

import orjson
from fastapi import FastAPI, HTTPException, Request
from pydantic import BaseModel, Field, ValidationError, ValidationInfo, field_validator
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from clir.errors import InputError, ServiceError
from clir.server.guard import log_failure
from clir.server.lanes import Busy
from clir.server.routes import problems, reply
from clir.server.service import Service
from clir.server.worker import Worker
from clir.translate.adapt.sentences import SentenceTranslator
from clir.translate.outside.mtmonkey import ALIGNMENT_KEYS, MOST_VARIANTS, Code
from clir.translation import SENTENCE

URL_BYTES = 10_000
TEXT_CHARACTERS = 20_000
_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0"), False
)

Json = dict[str, Any]


class Task(BaseModel):
    action: Literal["translate"]
    sourceLang: str
    targetLang: str
    text: Annotated[str, Field(max_length=TEXT_CHARACTERS)]
    systemId: Annotated[str, Field(description="query or sentence (the default).")] = ""
    nBestSize: Annotated[int, Field(description="At most 10 are returned.")] = 1
    alignmentInfo: bool = False
    tokenize: bool = True
    segment: bool = True
    detokenize: bool = True

    @field_validator("alignmentInfo", "tokenize", "segment", "detokenize", mode="before")
    @classmethod
    def _truth(cls, value: object, info: ValidationInfo) -> bool:
        """As in MTMonkey, a word that is neither true nor false means the default."""
        if not isinstance(value, str | int):
            raise ValueError("expected a boolean")
        return _TRUTH.get(str(value).lower(), cls.model_fields[str(info.field_name)].default)


class Outcome(BaseModel):
    errorCode: Code
    errorMessage: str
    translation: list[Json] = []
    translationId: str = ""
    timeWork: str = ""
    timeWait: str = ""


def add_mtmonkey_routes(api: FastAPI, worker: Worker) -> None:
    async def answer(fields: Json) -> Response:
        service, arrival = worker.service, time.perf_counter()
        try:
            task = Task.model_validate(fields)
            outcome = await worker.translations.run(lambda: _work(service, task, arrival))
        except ValidationError as error:
            faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
            outcome = _failure(Code.BAD_REQUEST, f"Missing or invalid argument: {faults}")
        except Exception as error:
            outcome = _explain(error)
        worker.metrics.translations.labels(int(outcome["errorCode"])).inc()
        return reply(outcome, close=worker.is_crowded)

    # The fields are checked by hand, because a bad one is a service error, with status 200.
    schema = Task.model_json_schema()
    parameters = [
        {"name": name, "in": "query", "schema": field, "required": name in schema["required"]}
        for name, field in schema["properties"].items()
        if name != "action"
    ]
    body = {"required": True, "content": {"application/json": {"schema": schema}}}

    @api.get(
        "/translate",
        response_model=Outcome,
        responses=problems(414, 422),
        openapi_extra={"parameters": parameters},
    )
    @api.get("/translate/", include_in_schema=False)
    async def translate_by_get(request: Request) -> Response:
        """Translate a text, as MTMonkey does."""
        if len(request.scope["raw_path"]) + 1 + len(request.scope["query_string"]) > URL_BYTES:
            raise HTTPException(414, f"the URL exceeds {URL_BYTES:,} bytes; use POST")
        return await answer({**request.query_params, "action": "translate"})

    @api.post(
        "/translate",
        response_model=Outcome,
        responses=problems(400),
        openapi_extra={"requestBody": body},
    )
    # MTMonkey's own server adds this slash to the address of a worker.
    @api.post("/translate/", include_in_schema=False)
    async def translate_by_post(request: Request) -> Response:
        """Translate a text, as MTMonkey does."""
        try:
            fields = orjson.loads(await request.body())
        except (orjson.JSONDecodeError, ClientDisconnect):
            fields = None
        if not fields or not isinstance(fields, dict):
            raise HTTPException(400, "the body must be a JSON object in UTF-8, and not empty")
        return await answer(fields)


def _work(service: Service, task: Task, arrival: float) -> Json:
    start = time.perf_counter()
    pair = f"{task.sourceLang}-{task.targetLang}"
    systems = service.systems.get((task.sourceLang, task.targetLang))
    if not systems:
        return _failure(Code.NO_SYSTEM, f"Language pair not supported: {pair}")
    system = systems.get(task.systemId or SENTENCE)
    if not system:
        problem = f"Invalid systemId '{task.systemId}' for {pair}."
        return _failure(Code.NO_SYSTEM, f"{problem} Available: {', '.join(map(repr, systems))}.")

    sources = system.split(task.text) if task.segment else [task.text]
    sentences: list[Json] = []
    for source in sources:
        try:
            sentences.append(_sentence(system, source, task, several=len(sources) > 1))
        except ServiceError:
            raise  # each further sentence would wait for the same timeouts
        except Exception as error:
            sentences.append({"src": source, "translated": [], **_explain(error)})
    failed = [sentence for sentence in sentences if "errorCode" in sentence]
    if failed and len(failed) == len(sentences):
        return _failure(failed[0]["errorCode"], failed[0]["errorMessage"])
    return {
        "errorCode": Code.SOME_FAILED if failed else Code.OK,
        "errorMessage": "Some sentences could not be translated" if failed else "OK",
        "translation": sentences,
        "translationId": uuid.uuid4().hex,
        "timeWait": f"{start - arrival:.4f}s",
        "timeWork": f"{time.perf_counter() - start:.4f}s",
    }


def _sentence(system: SentenceTranslator, source: str, task: Task, several: bool) -> Json:
    n = max(1, min(task.nBestSize, MOST_VARIANTS))
    sentence = system.translate_sentence(source, n, tokenize=task.tokenize)
    variants: dict[str, Json] = {}
    for finished in sentence.hypotheses:
        tokenized, hypothesis = " ".join(finished.tokens), finished.hypothesis
        text = finished.text if task.detokenize else tokenized
        variant = {"text": text, "score": hypothesis.score, "rank": len(variants)}
        if task.alignmentInfo:
            spans = [
                dict(zip(ALIGNMENT_KEYS, s, strict=True)) for s in hypothesis.alignment.tolist()
            ]
            variant |= {"tokenized": tokenized, "alignment-raw": spans}
        variants.setdefault(text, variant)
    result: Json = {"src": source, "translated": list(variants.values())}
    if task.alignmentInfo or several:
        result["src-tokenized"] = " ".join(sentence.tokens)
    return result


def _explain(error: Exception) -> Json:
    if isinstance(error, Busy):
        return _failure(Code.BUSY, "System busy")
    if isinstance(error, ServiceError):
        return _failure(Code.DOWN, f"System is temporarily down: {error}")
    if isinstance(error, InputError):
        return _failure(Code.BAD_REQUEST, str(error))
    log_failure(error)
    return _failure(Code.FAILED, "Unexpected worker error")


def _failure(code: Code, message: str) -> Json:
    return {"errorCode": code, "errorMessage": message}
