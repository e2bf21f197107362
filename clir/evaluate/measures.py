"""Retrieval measures, equal to `trec_eval -c`."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import ir_measures
import pytrec_eval

from clir.errors import InputError
from clir.evaluate.measure_names import DEFAULT_MEASURES, PROVIDER, Measure, parse_measures
from clir.formats.in_memory import qrels_of, run_of
from clir.formats.runs import Scores, merges_in_float32, ranked
from clir.formats.topic_ids import check_shared_topics

Judgments = Mapping[str, Mapping[str, int]]

GEOMETRIC_FLOOR = 1e-5  # trec_eval's MIN_GEO_MEAN
_GRADED = ("nDCG", "G", "ndcg_rel", "Rndcg")


def evaluate(
    qrels: Any,
    run: Any,
    measures: Iterable[str] = DEFAULT_MEASURES,
    *,
    threshold: int = 1,
) -> dict[str, dict[str, float]]:
    """Each measure's value for every judged topic. A topic that the run lacks scores 0.

    Judgments and run are dicts of dicts, or data frames.
    A grade of `threshold` or more is relevant, unless the measure has a `rel` of its own.
    """
    if threshold < 1:
        raise InputError(f"the relevance threshold must be 1 or more, not {threshold}")
    qrels, run = qrels_of(qrels), run_of(run)
    parsed = parse_measures([measures] if isinstance(measures, str) else measures)
    answered = {topic: scores for topic in qrels if (scores := run.get(topic)) and qrels[topic]}
    results: dict[str, dict[str, float]] = {}
    # Measures that need the same view of the judgments are computed in one pass.
    groups: dict[tuple[int | None, str], dict[str, Measure]] = {}
    for name, measure in parsed.items():
        level, plain = _without_level(measure, threshold)
        params = getattr(plain, "params", {})
        special = params.get("gains") or params.get("judged_only")
        groups.setdefault((level, name if special else ""), {})[name] = plain
    for (level, _), group in groups.items():
        judged = qrels if level is None else _binary(qrels, level)
        values = {m: {t: _unanswered(m, judged[t]) for t in judged} for m in group.values()}
        for measure, topic, value in _computed(list(values), judged, answered):
            values[measure][topic] = value
        results |= {name: values[measure] for name, measure in group.items()}
    return {name: results[name] for name in parsed}


def summarise(values: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    """What trec_eval reports for `all`: the mean, but for counts the sum."""
    summary = {}
    for name, by_topic in values.items():
        total = math.fsum(by_topic.values())
        mean = total / max(len(by_topic), 1)
        summary[name] = total if is_count(name) else math.exp(mean) if name[:3] == "gm_" else mean
    return summary


def is_count(name: str) -> bool:
    return name.lower().startswith("num")


def missing_topics(qrels: Judgments, run: Mapping[str, Scores], name: str = "the run") -> list[str]:
    """The judged topics for which the run has nothing. Ids that never match are an error."""
    check_shared_topics(qrels, run, name)
    return [topic for topic in qrels if not run.get(topic)]


def _without_level(measure: Measure, threshold: int) -> tuple[int | None, Measure]:
    """The grade from which a document is relevant, or None if grades stay, and the rest."""
    level: int | None = threshold
    if getattr(measure, "NAME", measure) in _GRADED:
        level = None
    elif "rel" in getattr(measure, "params", ()):
        # NumRelRet is NumRet(rel=1), so there the 1 is not the user's choice.
        level = threshold if measure == ir_measures.NumRelRet else measure["rel"]
        measure = measure(rel=1)
    return None if level == 1 else level, measure


def _binary(qrels: Judgments, level: int) -> Judgments:
    """ir_measures takes a level for only some measures. A negative grade stays: bpref skips it."""
    return {
        topic: {
            document: -1 if grade < 0 else int(grade >= level) for document, grade in grades.items()
        }
        for topic, grades in qrels.items()
    }


def _unanswered(measure: Measure, grades: Mapping[str, int]) -> float:
    name = str(getattr(measure, "NAME", measure))
    if name == "NumRel":
        return float(sum(grade > 0 for grade in grades.values()))
    return 1.0 if name == "NumQ" else math.log(GEOMETRIC_FLOOR) if name[:3] == "gm_" else 0.0


def _computed(
    measures: list[Measure], qrels: Judgments, run: Mapping[str, Scores]
) -> Iterator[tuple[Measure, str, float]]:
    if not run:
        return
    # trec_eval's code crashes on a topic whose grades are all negative, and cuts ids at a NUL.
    judged = {t: {**qrels[t], **({} if max(qrels[t].values()) >= 0 else {" ": 0})} for t in run}
    if any("\0" in "".join(ids) for side in (judged, run) for ids in (side, *side.values())):
        raise InputError("an id holds a NUL character")
    names = [measure for measure in measures if isinstance(measure, str)]
    known = [measure for measure in measures if not isinstance(measure, str)]
    # trec_eval's code rounds scores to float32; ir_measures' own breaks ties the other way.
    foreign = not all(map(ir_measures.pytrec_eval.supports, known))
    run = {t: _by_rank(s) if foreign or not _is_safe(s) else s for t, s in run.items()}
    if known:
        yield from (
            (m.measure, m.query_id, m.value) for m in PROVIDER.iter_calc(known, judged, run)
        )
    if names:
        for topic, values in pytrec_eval.RelevanceEvaluator(judged, names).evaluate(run).items():
            yield from ((name, topic, values[name]) for name in names)


def _is_safe(scores: Scores) -> bool:
    """Whether trec_eval's code can take the scores as they are."""
    plain = type(scores) is dict and set(map(type, scores.values())) == {float}
    return plain and not merges_in_float32(scores)


def _by_rank(scores: Scores) -> dict[str, float]:
    return {document: float(-rank) for rank, (document, _) in enumerate(ranked(scores))}
