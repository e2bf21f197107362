"""The two plots of an experiment, with a panel for each language."""

from collections import Counter
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from clir.evaluate.compare import differences
from clir.experiment.keys import System
from clir.experiment.report import Report
from clir.runtime.files import write_whole

BLUE, ORANGE, GREY = "#2166ac", "#d6604d", "#999999"
PANELS_ACROSS = 4


def plot_changes(report: Report, path: Path) -> None:
    """Each topic's change against the baseline, sorted from the best to the worst."""
    measure, name, baseline = (
        report.measures[0],
        report.rows.plotted.name,
        report.rows.baseline.name,
    )
    figure, panels = _panels(report, f"{name} against {baseline}", "topics", f"change in {measure}")
    for language, panel in panels.items():
        scores = (report.scores(system, measure, language) for system in (name, baseline))
        changes = sorted(differences(*scores), reverse=True)
        gains, losses = [max(c, 0) for c in changes], [min(c, 0) for c in changes]
        panel.stairs(gains, fill=True, color=BLUE)
        panel.stairs(losses, fill=True, color=ORANGE)
        panel.axhline(0, color=GREY, linewidth=0.8)
        better, worse = sum(map(bool, gains)), sum(map(bool, losses))
        panel.set_title(f"{language}: {better} better, {worse} worse", parse_math=False)
    _save(figure, path)


def plot_oracle_ranks(report: Report, oracle: System, path: Path) -> None:
    """How far down the n-best list the first hypothesis with the highest P@10 stands."""
    title = f"The best of {oracle.nbest} hypotheses by P@10, where the first is not the best"
    figure, panels = _panels(report, title, "rank of the oracle hypothesis", "topics")
    for language, panel in panels.items():
        counts = Counter(report.outcomes[oracle.name, language].oracle_ranks.values())
        ranks = range(2, oracle.nbest + 1)
        panel.bar(ranks, [counts[rank] for rank in ranks], color=BLUE)
        panel.set_xlim(1, oracle.nbest + 1)
        panel.yaxis.set_major_locator(MaxNLocator(integer=True))
        title = f"{language}: first is best for {counts[1]} of {counts.total()}"
        panel.set_title(title, parse_math=False)
    _save(figure, path)


def _panels(report: Report, title: str, x: str, y: str) -> tuple[Figure, dict[str, Axes]]:
    languages = report.rows.languages
    across = min(len(languages), PANELS_ACROSS)
    down = -(-len(languages) // across)
    figure = Figure(figsize=(max(3.8 * across, 7), 3 * down + 0.6), layout="constrained")
    figure.suptitle(title, parse_math=False)
    figure.supylabel(y, fontsize="medium")
    grid = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    for panel in grid:
        panel.set_xlabel(x)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=7, steps=[1, 2, 5, 10]))
        panel.spines[["top", "right"]].set_visible(False)
    for spare in grid[len(languages) :]:
        spare.remove()
    return figure, dict(zip(languages, grid, strict=False))


def _save(figure: Figure, path: Path) -> None:
    with write_whole(path, binary=True) as file:
        figure.savefig(file, format="png", dpi=130)
