"""A vector for each document of an index, stored as an artefact that belongs to that index."""

from pathlib import Path
from typing import Any

import numpy as np

from clir.artefact import Kind, build_artefact, is_current, open_artefact
from clir.errors import ArtefactError, InputError
from clir.hub import model_files
from clir.index.reader import Index
from clir.neural.models import ENCODER, Encoder, Prompts
from clir.retrieval import Retriever
from clir.runtime.files import StrPath
from clir.runtime.pickling import by_reopening
from clir.runtime.progress import log, track
from clir.runtime.threads import thread_map

KIND = Kind("vectors", 2)
_SAMPLE = 10_000  # documents whose mean vector stands for the collection's
_CHUNK = 64  # documents
# Its vector is stored, to notice a model that has changed under its name.
_PROBE = "Does a diet low in salt lower blood pressure?"
_SAME_MODEL = 0.99  # cosine; bfloat16 and float32 agree better than this


def build_vectors(
    index: StrPath,
    out: StrPath,
    model: str = ENCODER,
    multilingual: bool = False,
    query_prompt: str | None = None,
    passage_prompt: str | None = None,
) -> None:
    """A `multilingual` model is given queries as they were typed, and any other our translation."""
    collection = Index.open(index)
    if model == ENCODER and (multilingual or collection.analyzer.language != "en"):
        raise InputError(f"{ENCODER} knows only English; name another model")
    with build_artefact(
        out, KIND, *_description(index, model, multilingual, Prompts(query_prompt, passage_prompt))
    ) as writer:
        encoder = Encoder(model, Prompts(query_prompt, passage_prompt))
        log.info("Prompts: %r before queries and %r before passages", *encoder.prompts)
        ids = collection.document_ids(np.arange(collection.document_count))

        def encode(start: int) -> np.ndarray:
            documents = map(collection.document, ids[start : start + _CHUNK])
            return encoder.documents([document for document in documents if document])

        chunks = thread_map(encode, range(0, len(ids), _CHUNK))
        rows = (row for chunk in chunks for row in chunk)
        with writer.raw("vectors").open("wb") as file:
            file.writelines(row.tobytes() for row in track(rows, "Encoding documents", len(ids)))
        writer.array("probe", encoder.queries([_PROBE])[0])
        writer.facts["prompts"] = encoder.prompts
        writer.facts["index"] = collection.version


def vectors_are_current(
    index: StrPath,
    out: StrPath,
    model: str = ENCODER,
    multilingual: bool = False,
    query_prompt: str | None = None,
    passage_prompt: str | None = None,
) -> bool:
    return is_current(
        out, KIND, *_description(index, model, multilingual, Prompts(query_prompt, passage_prompt))
    )


def _description(
    index: StrPath, model: str, multilingual: bool, prompts: Prompts
) -> tuple[dict[str, Any], list[StrPath]]:
    name = str(Path(model).resolve()) if model_files(model) else model
    given = {f"{key}_prompt": text for key, text in prompts._asdict().items() if text is not None}
    return {"model": name, "multilingual": multilingual} | given, [index, *model_files(model)]


class Vectors:
    """Row k of `matrix` is the unit vector of the document whose key in the index is k."""

    def __init__(self, path: StrPath) -> None:
        self.artefact = artefact = open_artefact(path, KIND)
        self.model: str = artefact.settings["model"]
        self.multilingual: bool = artefact.settings["multilingual"]
        self.encoder = Encoder(self.model)
        # Version 1 recorded no prompts, and left them to the library.
        self.encoder.prompts = Prompts(*artefact.facts.get("prompts", self.encoder.library_prompts))
        stored, (probe,) = artefact["probe"], self.encoder.queries([_PROBE])
        if stored.shape != probe.shape or stored @ probe < _SAME_MODEL:
            raise ArtefactError(f"{self.model} has changed; run clir embed again", path)
        self.matrix = artefact["vectors"].view(np.float32).reshape(-1, len(stored))
        self.mean = self.matrix[:: 1 + len(self.matrix) // _SAMPLE].mean(axis=0)

    def __reduce__(self) -> tuple[Any, ...]:
        return by_reopening(Vectors, self.artefact.place)

    def check(self, index: Retriever) -> None:
        """Refuse any index but the one that these vectors were made from."""
        path = self.artefact.path
        if not index.folder:
            raise InputError("document vectors need an index made by clir index", path)
        if self.artefact.facts["index"] != index.version:
            problem = "were made from another index, or before it changed; run clir embed again"
            raise ArtefactError(f"these vectors {problem}", path)
