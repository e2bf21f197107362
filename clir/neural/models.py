"""The two kinds of ranking model, from sentence-transformers."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from clir.errors import InputError, import_extra
from clir.hub import EXTRA, fastest_type, loading
from clir.retrieval import Document
from clir.runtime.pickling import by_reopening

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
# What a cross-encoder reads of query and document together. Its time grows with this.
PAIR_TOKENS = 128
# Text that no model would reach is cut before it is tokenised.
_CHARACTERS_PER_TOKEN = 16
_MOST_TOKENS = 8192
# E5 models need prompts, and state them only in their model cards. The instructed ones differ.
_E5 = re.compile(r"(?<![a-z0-9])e5-(small|base|large)(?!.*instruct)", re.IGNORECASE)
_BATCH = {"batch_size": 8, "show_progress_bar": False}


class Prompts(NamedTuple):
    """What goes before each query and each passage. None stands for the model's own."""

    query: str | None = None
    passage: str | None = None


class Encoder:
    """Texts as unit vectors."""

    def __init__(self, name: str = ENCODER, prompts: Prompts = Prompts()) -> None:  # noqa: B008
        with loading(name) as torch:
            self._model = _load("SentenceTransformer", name, torch)
            pairs = zip(prompts, _own_prompts(name, self._model.prompts), strict=True)
            self.prompts = Prompts(*(own if given is None else given for given, own in pairs))
            self.queries(["warm"])  # the first call sets the tokenizer up, and is not thread-safe

    @property
    def library_prompts(self) -> Prompts:
        """Those that sentence-transformers applies when it is given none."""
        return Prompts(*(self._model.prompts.get(key) or "" for key in ("query", "document")))

    def queries(self, texts: Sequence[str]) -> np.ndarray:
        return _unit(self._model.encode_query(list(texts), prompt=self.prompts.query, **_BATCH))

    def documents(self, documents: Sequence[Document]) -> np.ndarray:
        # A static model has no limit.
        tokens = min(self._model.max_seq_length or _MOST_TOKENS, _MOST_TOKENS)
        texts = [_passage(document, tokens) for document in documents]
        return _unit(self._model.encode_document(texts, prompt=self.prompts.passage, **_BATCH))


class CrossEncoder:
    """Scores a query and a document by reading both."""

    def __init__(self, name: str = CROSS_ENCODER) -> None:
        self.name = name
        with loading(name) as torch:
            # Any other model would be given a scoring layer of random weights.
            config = import_extra("transformers", EXTRA).AutoConfig.from_pretrained(
                name, trust_remote_code=False
            )
            kinds = " ".join(config.architectures or ())
            if "ForSequenceClassification" not in kinds or config.num_labels != 1:
                raise InputError(f"is not a cross-encoder, such as {CROSS_ENCODER}", name)
            options = {"max_length": PAIR_TOKENS, "activation_fn": torch.nn.Identity()}
            self._model = _load("CrossEncoder", name, torch, **options)
            self.scores("warm", [Document("", "", "up")])

    def __reduce__(self) -> tuple[Any, ...]:
        return by_reopening(CrossEncoder, self.name)

    def scores(self, query: str, documents: Sequence[Document]) -> np.ndarray:
        """A logit for each document."""
        pairs = [(query, _passage(document, PAIR_TOKENS)) for document in documents]
        return np.asarray(self._model.predict(pairs, **_BATCH), np.float32)


def _own_prompts(name: str, stated: Mapping[str, str]) -> Prompts:
    """From the model's configuration, or for a known family from its model card."""
    passage = next(filter(None, map(stated.get, ("document", "passage", "corpus"))), "")
    if stated.get("query") or passage:
        return Prompts(stated.get("query") or "", passage)
    return Prompts("query: ", "passage: ") if _E5.search(name) else Prompts("", "")


def _load(kind: str, name: str, torch: Any, **options: Any) -> Any:
    model = getattr(import_extra("sentence_transformers", EXTRA), kind)
    types = {"dtype": fastest_type(torch)}
    return model(name, trust_remote_code=False, model_kwargs=types, **options)


def _passage(document: Document, tokens: int) -> str:
    return f"{document.title} {document.text}".strip()[: tokens * _CHARACTERS_PER_TOKEN]


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = np.asarray(vectors, np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
