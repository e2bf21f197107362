"""Topics, judgments and runs from dicts, or data frames with PyTerrier's columns.

Ids become strings, as they are in files, so that the topic 7 meets the judgments of "7".
"""

from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral, Real
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from clir.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

# The names of each column: PyTerrier's, then those of ir_datasets and ir_measures.
_TOPIC, _TEXT = ("qid", "query_id"), ("query", "text")
_DOCUMENT, _GRADE, _SCORE = ("docno", "doc_id"), ("label", "relevance"), ("score",)


class Run(dict[str, dict[str, float]]):
    """For each topic, the score of each document."""

    def to_pandas(self) -> "pd.DataFrame":
        """PyTerrier's columns `qid`, `docno`, `score` and `rank`, which counts from 0."""
        import pandas as pd

        rows = [
            (topic, document, score, rank)
            for topic, scores in run_of(self).items()
            for rank, (document, score) in enumerate(ranked(scores))
        ]
        types = {"qid": str, "docno": str, "score": "float64", "rank": "int64"}
        return pd.DataFrame(rows, columns=list(types)).astype(types)


def ranked(scores: Mapping[str, float]) -> list[tuple[str, float]]:
    """Best first, as trec_eval orders them. Code points sort as their UTF-8 bytes do."""
    return sorted(scores.items(), key=itemgetter(1, 0), reverse=True)


def id_of(value: Any) -> str:
    """A column of whole numbers turns into floats easily, so 7.0 is "7" too."""
    if isinstance(value, str):
        return value
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    raise InputError(f"{value!r} is no id; give a string or a whole number")


def is_frame(table: Any) -> bool:
    """Without importing pandas, which is slow to load."""
    return hasattr(table, "columns") and hasattr(table, "itertuples")


def topics_of(topics: Any) -> dict[Any, str]:
    """The keys of a dict stay as they are, for the caller to look the results up by."""
    if isinstance(topics, Mapping):
        rows: Iterable[tuple[Any, Any]] = topics.items()
    else:
        rows = ((id_of(id), text) for id, text in _rows(topics, "topics", _TOPIC, _TEXT))
    texts: dict[Any, str] = {}
    for id, text in rows:
        if not isinstance(text, str):
            raise InputError(f"topic {id}: the query is {text!r}, not text")
        if texts.setdefault(id, text) != text:
            raise InputError(f"topic {id} has two different queries")
    return texts


def qrels_of(qrels: Any) -> dict[str, Mapping[str, int]]:
    judged = _nested(qrels, "judgments", _GRADE)
    for topic, grades in judged.items():
        if set(map(type, grades.values())) - {int}:
            judged[topic] = {id: _grade(topic, grade) for id, grade in grades.items()}
    return judged


def run_of(run: Any) -> dict[str, Mapping[str, float]]:
    return _nested(run, "a run", _SCORE)


def _grade(topic: str, grade: Any) -> int:
    if not (isinstance(grade, Real) and float(grade).is_integer()):
        raise InputError(f"topic {topic}: the grade {grade!r} is not a whole number")
    return int(float(grade))


def _nested(given: Any, what: str, value: tuple[str, ...]) -> dict[str, Any]:
    """A value for each topic and document. Inner dicts whose ids are strings are not copied."""
    if isinstance(given, Mapping) and all(isinstance(each, Mapping) for each in given.values()):
        if all(isinstance(t, str) and set(map(type, each)) <= {str} for t, each in given.items()):
            return dict(given)
        rows: Iterable[Any] = (
            (topic, *item) for topic, each in given.items() for item in each.items()
        )
        nested: dict[str, Any] = {id_of(topic): {} for topic in given}
    else:
        rows, nested = _rows(given, what, _TOPIC, _DOCUMENT, value), {}
    for topic, document, number in rows:
        numbers, id = nested.setdefault(id_of(topic), {}), id_of(document)
        if not isinstance(number, Real) or number != number:
            raise InputError(f"topic {topic}: the {value[0]} of {id} is {number!r}, not a number")
        if id in numbers:
            raise InputError(f"topic {topic} has the document {id} twice")
        numbers[id] = number
    return nested


def _rows(frame: Any, what: str, *columns: tuple[str, ...]) -> Iterator[tuple[Any, ...]]:
    found = list(frame.columns) if is_frame(frame) else []
    chosen = [next((name for name in names if name in found), None) for names in columns]
    if None in chosen:
        wanted = ", ".join(names[0] for names in columns)
        given = f"the columns {', '.join(map(str, found))}" if found else type(frame).__name__
        raise InputError(f"give {what} as a dict or a data frame of {wanted}, not {given}")
    return zip(*(frame[name].tolist() for name in chosen), strict=True)
