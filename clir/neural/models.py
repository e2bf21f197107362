"""The two kinds of ranking model, from sentence-transformers."""

from collections.abc import Sequence
from typing import Any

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
_BATCH = {"batch_size": 8, "show_progress_bar": False}


class Encoder:
    """Texts as unit vectors."""

    def __init__(self, name: str = ENCODER) -> None:
        with loading(name) as torch:
            self._model = _load("SentenceTransformer", name, torch)
            self.query("warm")  # the first call sets the tokenizer up, and is not thread-safe

    def query(self, text: str) -> np.ndarray:
        return _unit(self._model.encode_query([text], **_BATCH))[0]

    def documents(self, documents: Sequence[Document]) -> np.ndarray:
        texts = [_passage(document, self._model.max_seq_length) for document in documents]
        return _unit(self._model.encode_document(texts, **_BATCH))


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


def _load(kind: str, name: str, torch: Any, **options: Any) -> Any:
    model = getattr(import_extra("sentence_transformers", EXTRA), kind)
    types = {"dtype": fastest_type(torch)}
    return model(name, trust_remote_code=False, model_kwargs=types, **options)


def _passage(document: Document, tokens: int) -> str:
    return f"{document.title} {document.text}".strip()[: tokens * _CHARACTERS_PER_TOKEN]


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = np.asarray(vectors, np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
