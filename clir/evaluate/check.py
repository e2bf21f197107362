"""Checks a run file for what a track's organisers would reject, or trec_eval would misread."""

import codecs
import math
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import pairwise

from clir.formats.lines import open_text, shown
from clir.formats.runs import merges_in_float32, ranked
from clir.formats.sources import file_source
from clir.runtime.files import StrPath

_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)([eE][-+]?\d++)?", re.ASCII)


@dataclass
class Finding:
    """The first case of one kind of problem."""

    is_error: bool
    problem: str
    line: int | None
    count: int = 1


@dataclass
class Report:
    topics: int = 0
    lines: int = 0
    findings: dict[str, Finding] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        return not any(finding.is_error for finding in self.findings.values())

    def add(self, is_error: bool, line: int | None, template: str, *values: object) -> None:
        if template in self.findings:
            self.findings[template].count += 1
        else:
            self.findings[template] = Finding(is_error, template.format(*map(shown, values)), line)


@dataclass
class _Topic:
    line: int
    scores: dict[str, float] = field(default_factory=dict)
    ranks: dict[str, int] = field(default_factory=dict)


def check_run(
    path: StrPath,
    topics: Collection[str] | None = None,
    has_document: Callable[[str], bool] | None = None,
    depth: int = 1000,
    encoding: str = "utf-8",
) -> Report:
    """Check the strict TREC layout; with `topics` and `has_document`, the ids as well."""
    report = Report()
    found = _read(path, encoding, has_document, report)
    if not found and not report.findings:
        report.add(True, None, "the run is empty")
    for id, topic in found.items():
        if len(topic.scores) > depth:
            report.add(True, topic.line, f"topic {{}} has more than {depth} documents", id)
        if topics is not None and id not in topics:
            report.add(True, topic.line, "topic {} is not one of the topics", id)
        _check_order(id, topic, report)
    for id in topics or ():
        if id not in found:
            report.add(True, None, "topic {} has no documents", id)
    report.topics = len(found)
    return report


def _read(
    path: StrPath, encoding: str, has_document: Callable[[str], bool] | None, report: Report
) -> dict[str, _Topic]:
    topics: dict[str, _Topic] = {}
    first_tag = None
    with open_text(file_source(path), encoding) as text:
        if text.start.startswith(codecs.BOM_UTF8):
            report.add(True, 1, "trec_eval would read the byte order mark as part of a topic id")
        for line, content in text.lines():
            if not (cells := content.split()):
                continue
            if len(cells) < 6 or cells[0].startswith("#"):
                report.add(True, line, "expected topic, Q0, document, rank, score and tag")
                continue
            id, q0, document, rank, score, tag = cells[:6]
            topic = topics.get(id) or topics.setdefault(id, _Topic(line))
            first_tag = first_tag or tag
            report.lines += 1
            if len(cells) > 6:
                report.add(False, line, "words after the tag are ignored")
            if q0 != "Q0":
                report.add(False, line, "the second column is {}, not Q0", q0)
            if tag != first_tag:
                report.add(True, line, "the tag changes from {} to {}", first_tag, tag)
            if has_document and not has_document(document):
                report.add(True, line, "document {} is not in the index", document)
            if not (rank.isdecimal() and len(rank) < 10):
                report.add(True, line, "the rank {} is not a whole number", rank)
            elif not (_NUMBER.fullmatch(score) and math.isfinite(float(score))):
                report.add(True, line, "the score {} is not a finite number", score)
            elif document in topic.scores:
                report.add(True, line, "document {} is twice in topic {}", document, id)
            else:
                topic.scores[document], topic.ranks[document] = float(score), int(rank)
    return topics


def _check_order(id: str, topic: _Topic, report: Report) -> None:
    order = [document for document, _ in ranked(topic.scores)]
    upsets = [(a, b) for a, b in pairwise(order) if topic.ranks[a] > topic.ranks[b]]
    if any(topic.scores[a] > topic.scores[b] for a, b in upsets):
        report.add(True, topic.line, "the ranks of topic {} disagree with its scores", id)
    elif upsets:
        problem = "trec_eval will order the tied scores of topic {} by falling id, not by rank"
        report.add(False, topic.line, problem, id)
    if len(set(topic.ranks.values())) < len(order):
        report.add(False, topic.line, "topic {} uses a rank twice", id)
    if merges_in_float32(topic.scores):
        problem = "trec_eval 9 and 10 may rank topic {} differently: scores tie in float32"
        report.add(False, topic.line, problem, id)
