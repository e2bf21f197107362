"""Choosing one point of a sweep without looking at the topics that it is reported on."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from clir.errors import InputError
from clir.evaluate.compare import DECIMALS, TopicScores, average_by_topic
from clir.evaluate.table import Record
from clir.experiment import store
from clir.experiment.keys import System
from clir.experiment.report import Outcome
from clir.experiment.rows import Sweep
from clir.experiment.runner import Runner, Topics
from clir.formats.runs import read_run, write_run
from clir.learn.folds import fold, need_of
from clir.runtime.files import checksum

# A row's outcome in each language, and a record of how each point of its sweep did.
Chosen = tuple[dict[str, Outcome], list[Record]]


def choose_on_dev(
    runner: Runner, row: System, sweep: Sweep, languages: Sequence[str], test: Topics, dev: Topics
) -> Chosen:
    """Only the point with the best dev score is run on the test topics."""
    _check_apart(runner, row, sweep, languages, test, dev)
    found = _outcomes(runner, sweep, [code for code in languages if code in dev.texts], dev, "dev")
    scores = _scores(found, runner.measures[0])
    best = _best(scores, dev.qrels)
    point = sweep.points[best]
    outcomes = {
        code: runner.outcome(point, code, test, store.run_path(runner.folder, row.slug, code))
        for code in languages
    }
    return outcomes, _records(row, sweep, scores, "dev", {best: "yes"})


def choose_by_cross_validation(
    runner: Runner, row: System, sweep: Sweep, languages: Sequence[str], topics: Topics
) -> Chosen:
    """Each fold of topics gets the point that is best on the other folds."""
    recipe = runner.recipe
    folds = {topic: fold(need_of(topic, recipe.need), recipe.folds) for topic in topics.qrels}
    if len(set(folds.values())) < 2:
        raise InputError(f"cannot cross-validate '{row.name}': all topics fall into one fold")
    found = _outcomes(runner, sweep, languages, topics, "all")
    scores = _scores(found, runner.measures[0])
    best = {
        held_out: _best(scores, [topic for topic, its in folds.items() if its != held_out])
        for held_out in sorted(set(folds.values()))
    }
    chosen = {topic: best[its] for topic, its in folds.items()}
    outcomes = {code: _joined(runner, row, sweep, code, found, chosen) for code in languages}
    where = {
        point: "folds " + " ".join(str(its + 1) for its in best if best[its] == point)
        for point in best.values()
    }
    return outcomes, _records(row, sweep, scores, "all", where)


def _check_apart(
    runner: Runner, row: System, sweep: Sweep, languages: Sequence[str], test: Topics, dev: Topics
) -> None:
    for code in set(languages) & dev.texts.keys():
        judged = dev.qrels.keys() & test.qrels.keys()
        shared = dev.texts[code].items() & test.texts[code].items()
        if same := sorted(id for id, _ in shared if id in judged):
            problem = f"shares {len(same)} topics with the test topics, such as {same[0]}"
            raise InputError(f"{problem}; choose by cross-validation instead", dev.keys.files[code])
        for point in sweep.points if row.translates else ():
            name = point.translators.get(code) or dev.translators.get(code)
            if (
                name
                and runner.translator(name).needs_sources
                and name in (point.translators.get(code), test.translators[code])
            ):
                advice = f"give dev.translators.{code}, or choose by cross-validation"
                raise InputError(f"translates only the test topics; {advice}", str(name))


def _outcomes(
    runner: Runner, sweep: Sweep, languages: Sequence[str], topics: Topics, split: str
) -> list[dict[str, Outcome]]:
    return [
        {
            code: runner.outcome(
                point, code, topics, store.sweep_path(runner.folder, point.slug, split, code)
            )
            for code in languages
        }
        for point in sweep.points
    ]


def _scores(found: list[dict[str, Outcome]], measure: str) -> list[dict[str, float]]:
    return [average_by_topic([o.scores[measure] for o in each.values()]) for each in found]


def _best(scores: Sequence[TopicScores], topics: Iterable[str]) -> int:
    """Of equal points, the one listed first."""
    means = [round(fmean(each[topic] for topic in topics), DECIMALS) for each in scores]
    return means.index(max(means))


def _joined(
    runner: Runner,
    row: System,
    sweep: Sweep,
    language: str,
    found: list[dict[str, Outcome]],
    chosen: Mapping[str, int],
) -> Outcome:
    """The run in which each judged topic has the hits of its chosen point."""
    own = [each[language] for each in found]
    outcome = Outcome(
        {m: {t: own[n].scores[m][t] for t, n in chosen.items()} for m in runner.measures},
        {t: own[n].oracle_ranks[t] for t, n in chosen.items() if t in own[n].oracle_ranks},
    )
    files = {
        point: store.sweep_path(runner.folder, sweep.points[point].slug, "all", language)
        for point in sorted(set(chosen.values()))
    }
    path = store.run_path(runner.folder, row.slug, language)
    stamp = store.stamp([chosen, *map(checksum, files.values())])
    if store.saved_outcome(path, stamp) != outcome:
        runs = {point: read_run(file) for point, file in files.items()}
        run = {topic: runs[point].get(topic, {}) for topic, point in chosen.items()}
        settings = {"name": row.name, "chosen": {t: sweep.labels[n] for t, n in chosen.items()}}
        write_run(path, run, path.stem, settings=settings, inputs=files.values())
        store.save_outcome(path, stamp, outcome)
    return outcome


def _records(
    row: System, sweep: Sweep, scores: Sequence[TopicScores], topics: str, chosen: Mapping[int, str]
) -> list[Record]:
    return [
        {"system": row.name, "setting": label, "topics": topics}
        | {"score": fmean(scores[point].values()), "chosen": chosen.get(point, "")}
        for point, label in enumerate(sweep.labels)
    ]
