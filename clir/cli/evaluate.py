"""Commands over topics, judgments and run files."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from clir.cli.options import Encoding, RewriteIds, Split, TopicFields, TopicLanguage
from clir.errors import InputError
from clir.formats.tables import one_line, to_text
from clir.runtime.files import refuse_overwriting

commands = typer.Typer()


@commands.command()
def evaluate(
    qrels: Annotated[Path, typer.Argument(help="Judgments, or a BEIR folder or zip.")],
    runs: Annotated[list[Path], typer.Argument(help="Run files.")],
    measures: Annotated[
        list[str] | None,
        typer.Option(
            "--measure",
            "-m",
            help="As ir_measures or trec_eval names it; repeatable. Default: P@10, nDCG@10, MAP.",
        ),
    ] = None,
    per_topic: Annotated[bool, typer.Option("--per-topic", "-q", help="Show each topic.")] = False,
    threshold: Annotated[
        int, typer.Option("--threshold", "-l", help="The lowest grade that is relevant.")
    ] = 1,
    baseline: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Test the first measure against this run.")
    ] = None,
    test: Annotated[
        str | None, typer.Option(metavar="NAME", help="wilcoxon (the default), t or randomisation.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    rewrite_ids: RewriteIds = None,
    split: Split = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score runs as `trec_eval -c` does."""
    from clir.evaluate.compare import check_test
    from clir.evaluate.measure_names import DEFAULT_MEASURES, parse_measures
    from clir.evaluate.runs import Evaluation, score_run
    from clir.formats.qrels import read_qrels
    from clir.formats.runs import read_run
    from clir.formats.topic_ids import rewrite_topic_ids

    if test and not baseline:
        raise InputError("--test needs a run to test against; add --baseline RUN")
    check_test(test := test or "wilcoxon")
    names = list(parse_measures(measures or DEFAULT_MEASURES))
    judged = read_qrels(qrels, encoding, split=split)
    if baseline:
        baseline = next((run for run in runs if run.resolve() == baseline.resolve()), baseline)
    labelled = _labelled([baseline, *runs] if baseline and baseline not in runs else runs)
    values = {}
    for label, path in labelled.items():
        run = rewrite_topic_ids(read_run(path, encoding), rewrite_ids)
        values[label] = score_run(judged, run, str(path), names, threshold)
    reference = next((label for label, path in labelled.items() if path == baseline), None)
    evaluation = Evaluation(values, reference, test)
    if as_json:
        print(json.dumps(evaluation.as_json(per_topic), indent=1))
    else:
        sys.stdout.write(to_text(*evaluation.table(per_topic).cells()))


@commands.command()
def topics(
    file: Annotated[Path, typer.Argument(help="Topics in any layout, or a BEIR folder or zip.")],
    fields: TopicFields = None,
    topic_language: TopicLanguage = None,
    rewrite_ids: RewriteIds = None,
    split: Split = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print `id TAB text` for each topic, as it was understood."""
    from clir.formats.topics import read_topics

    found = read_topics(
        file, fields, topic_language, encoding, rewrite_ids=rewrite_ids, split=split
    )
    sys.stdout.write("".join(f"{id}\t{one_line(text)}\n" for id, text in found.items()))


@commands.command()
def check(
    run: Annotated[Path, typer.Argument(help="A TREC run file.")],
    topics: Annotated[Path | None, typer.Option(help="Require just these topics.")] = None,
    index: Annotated[str | None, typer.Option(help="Require documents of this index.")] = None,
    depth: Annotated[int, typer.Option(min=1, help="The most documents a topic may have.")] = 1000,
    rewrite_ids: RewriteIds = None,
    split: Split = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Validate a run before submission. Errors give a non-zero exit; warnings do not."""
    from clir.evaluate.check import check_run
    from clir.formats.topics import read_topics

    ids = has_document = None
    if topics:
        ids = read_topics(topics, encoding=encoding, rewrite_ids=rewrite_ids, split=split)
    if index:
        from functools import cache

        from clir.index.open import open_retriever

        opened = open_retriever(index)
        has_document = cache(lambda id: opened.document(id) is not None)
    report = check_run(run, ids, has_document, depth, encoding)
    for finding in report.findings.values():
        place = run if finding.line is None else f"{run}:{finding.line}"
        more = f" (and {finding.count - 1:,} more)" if finding.count > 1 else ""
        kind = "error" if finding.is_error else "warning"
        typer.echo(f"{place}: {kind}: {finding.problem}{more}", err=True)
    if not report.passed:
        raise typer.Exit(1)
    sys.stdout.write(f"{run}: valid, {report.topics:,} topics, {report.lines:,} lines\n")


@commands.command()
def fuse(
    runs: Annotated[list[Path], typer.Argument(help="Run files.")],
    out: Annotated[Path, typer.Option(help="The run to write. Default: standard output.")] = Path(
        "-"
    ),
    method: Annotated[str, typer.Option(help="rrf, combsum or combmnz.")] = "rrf",
    weights: Annotated[
        list[float] | None, typer.Option("--weight", help="A weight for each run, in order.")
    ] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="Documents for each topic.")] = 1000,
    rrf_k: Annotated[int, typer.Option(min=0, help="What rrf adds to each rank.")] = 60,
    tag: Annotated[str, typer.Option(help="The run's name, in its last column.")] = "fused",
    rewrite_ids: RewriteIds = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Combine runs into one."""
    from clir.evaluate import fusion
    from clir.formats.runs import read_run, write_run
    from clir.formats.topic_ids import check_shared_topics, rewrite_topic_ids

    read = [rewrite_topic_ids(read_run(path, encoding), rewrite_ids) for path in runs]
    refuse_overwriting(out, runs)
    filled = [(path, run) for path, run in zip(runs, read, strict=True) if run]
    for path, run in filled[1:]:
        check_shared_topics(filled[0][1], run, str(path), other=str(filled[0][0]))
    settings = {
        "method": method,
        "weights": weights,
        "k": k,
        "rrf_k": rrf_k,
        "rewrite_ids": rewrite_ids,
    }
    write_run(
        out, fusion.fuse(read, method, weights, k, rrf_k), tag, settings=settings, inputs=runs
    )


def _labelled(paths: list[Path]) -> dict[str, Path]:
    """Each run by its file name, or by its whole path where two have one name."""
    uses = Counter(path.name for path in set(paths))
    return {path.name if uses[path.name] == 1 else str(path): path for path in paths}
