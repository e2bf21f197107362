"""A remote MTMonkey service as a translator. It gives total scores, but no features."""

import time
import weakref
from enum import IntEnum
from typing import Annotated, Any

import httpx
import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from clir.errors import InputError, ServiceError
from clir.formats.moses import unescape
from clir.runtime.pickling import by_reopening
from clir.text.tokenizer import tokenize
from clir.translate.outside.pieces import translate_in_pieces
from clir.translation import Hypothesis, Translation, Translator

MOST_VARIANTS = 10
ALIGNMENT_KEYS = ("src-start", "src-end", "tgt-start", "tgt-end")
REPLY_BYTES = 2**23
FIRST_PAUSE_SECONDS = 0.2


class Code(IntEnum):
    OK = 0
    DOWN = 1
    BUSY = 2
    NO_SYSTEM = 3
    BAD_REQUEST = 5
    FAILED = 8
    SOME_FAILED = 99


_PASSING_CODES = (Code.DOWN, Code.BUSY, Code.FAILED)
_PASSING_STATUSES = (429, 500, 502, 503, 504)


class _Variant(BaseModel):
    text: str
    score: FiniteFloat = 0.0
    alignment: list[dict[str, Any]] = Field([], alias="alignment-raw")


class _Sentence(BaseModel):
    translated: Annotated[list[_Variant], Field(min_length=1)]
    tokenized: str | None = Field(None, alias="src-tokenized")


class _Status(BaseModel):
    errorCode: int
    errorMessage: str = ""


class _Success(BaseModel):
    translation: Annotated[list[_Sentence], Field(min_length=1)]


class _Passing(ServiceError):
    """A failure that is worth another attempt."""


class MTMonkeyTranslator(Translator):
    def __init__(
        self,
        url: str,
        source_language: str,
        target_language: str,
        system: str = "",
        timeout: float = 10.0,
        attempts: int = 3,
    ) -> None:
        self.source_language, self.target_language = source_language, target_language
        self._url, self._timeout, self._attempts = httpx.URL(url), timeout, attempts
        # For messages: no password, and no parameter that might be a key.
        self.name = str(self._url.copy_with(username=None, password=None, query=None))
        # MTMonkey looks an empty systemId up as it is, and fails.
        self._task = {"systemId": system} if system else {}
        self._task |= {"sourceLang": source_language, "targetLang": target_language}
        self._client = httpx.Client(timeout=timeout, headers={"Accept-Encoding": "identity"})
        weakref.finalize(self, self._client.close)

    def __reduce__(self) -> tuple[Any, ...]:
        languages = self.source_language, self.target_language
        settings = self._task.get("systemId", ""), self._timeout, self._attempts
        return by_reopening(MTMonkeyTranslator, str(self._url), *languages, *settings)

    @classmethod
    def open(cls, address: str) -> "MTMonkeyTranslator":
        """From `URL?sourceLang=de&targetLang=en`, with `systemId`, `timeout` and `attempts`."""
        try:
            url = httpx.URL(address)
            given = url.params
            source, target = given["sourceLang"], given["targetLang"]
            timeout, attempts = float(given.get("timeout", 10)), int(given.get("attempts", 3))
            if not (url.host and source and target and 0 < timeout <= 600 and 1 <= attempts <= 10):
                raise ValueError
        except (httpx.InvalidURL, KeyError, ValueError):
            raise InputError(
                "an MTMonkey address is http://HOST/PATH?sourceLang=de&targetLang=en, optionally"
                " with systemId, timeout (seconds, up to 600) and attempts (1 to 10)"
            ) from None
        for name in ("sourceLang", "targetLang", "systemId", "timeout", "attempts"):
            url = url.copy_remove_param(name)
        return cls(str(url), source, target, given.get("systemId", ""), timeout, attempts)

    def translate(self, text: str, n: int = 1) -> Translation:
        """Operators are never sent: the text between them is translated on its own."""
        return translate_in_pieces(
            text, n, lambda part: [_translation_of(each, part) for each in self._ask(part, n)]
        )

    def _ask(self, text: str, n: int) -> list[_Sentence]:
        task = self._task | {"action": "translate", "text": text}
        options = {"alignmentInfo": True, "segment": False, "detokenize": False}
        request = {**task, **options, "nBestSize": min(n, MOST_VARIANTS)}
        for attempt in range(self._attempts):
            time.sleep(FIRST_PAUSE_SECONDS * (2 ** min(attempt, 4) - 1))
            try:
                return self._read(self._post(request))
            except _Passing as error:
                problem = error
        raise ServiceError(f"{self.name}: {problem} (attempts: {self._attempts})")

    def _post(self, request: dict[str, Any]) -> bytearray:
        deadline, body = time.monotonic() + self._timeout, bytearray()
        try:
            with self._client.stream("POST", self._url, json=request) as response:
                if (status := response.status_code) in _PASSING_STATUSES:
                    raise _Passing(f"HTTP status {status}")
                if status != httpx.codes.OK:
                    raise ServiceError(f"{self.name}: HTTP status {status}")
                for chunk in response.iter_raw():
                    body += chunk
                    if len(body) > REPLY_BYTES:
                        raise ServiceError(f"{self.name}: the reply exceeds {REPLY_BYTES:,} bytes")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
        except httpx.TimeoutException:
            raise _Passing(f"no answer in {self._timeout:g} s") from None
        except httpx.TransportError as error:
            raise _Passing(str(error) or type(error).__name__) from None
        return body

    def _read(self, body: bytearray) -> list[_Sentence]:
        try:
            status = _Status.model_validate_json(body)
            if status.errorCode == Code.OK:
                return _Success.model_validate_json(body).translation
        except ValidationError:
            raise ServiceError(f"{self.name}: the reply is not an MTMonkey translation") from None
        problem = f"error {status.errorCode}, {status.errorMessage[:200]!r}"
        if status.errorCode in _PASSING_CODES:
            raise _Passing(problem)
        raise ServiceError(f"{self.name}: {problem}")


def _translation_of(sentence: _Sentence, sent: str) -> Translation:
    source = unescape(sentence.tokenized).lower().split() if sentence.tokenized else tokenize(sent)
    hypotheses = []
    for variant in sentence.translated[:MOST_VARIANTS]:
        words = tokenize(unescape(variant.text))
        rows = [[span.get(key) for key in ALIGNMENT_KEYS] for span in variant.alignment]
        limits = (len(source), len(source), len(words), len(words))
        # Positions refer to the service's tokens, so they hold only where ours are the same.
        holds = len(words) == len(variant.text.split()) and all(
            isinstance(position, int) and -1 <= position <= limit
            for row in rows
            for position, limit in zip(row, limits, strict=True)
        )
        alignment = np.array(rows if holds else [], np.int32).reshape(-1, 4)
        hypotheses.append(Hypothesis(" ".join(words), variant.score, alignment=alignment))
    return Translation(tuple(source), tuple(hypotheses))
