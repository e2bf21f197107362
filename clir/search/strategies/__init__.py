"""Ways to turn a translation into a query."""

from collections.abc import Iterable, Mapping
from typing import Any

from clir.adapter import adapt
from clir.errors import InputError
from clir.plugins import STRATEGY, Named, Plugins
from clir.search.strategies.default import FEEDBACK, Default
from clir.search.strategies.simple import FirstBest, Merge, Rerank, Structured
from clir.search.strategies.strategy import Strategy
from clir.translation import RECOVERY_PARTS

STRATEGIES: dict[str, Strategy] = {
    strategy.name: strategy
    for strategy in (FirstBest(), Rerank(), Merge(), Structured(), Default())
}


def make_strategy(
    given: Any,
    plugins: Plugins | None = None,
    without: Iterable[str] = (),
    with_feedback: bool = True,
    **settings: float | None,
) -> Strategy:
    """From a name, a table of name and settings, or an object or function.

    The other arguments are those of `Searcher.open`. Parts of word recovery are passed over.
    """
    without = {*without, *([] if with_feedback else [FEEDBACK])} - RECOVERY_PARTS
    feedback = {k.removeprefix("feedback_"): v for k, v in settings.items() if v is not None}
    if isinstance(given, str | Mapping | Named):
        given = (plugins or Plugins()).make(STRATEGY, Named.of(given), STRATEGIES)
    strategy: Strategy = adapt(Strategy, "query", given)
    # Any strategy may be asked to go without feedback.
    if unknown := without - strategy.parts - {FEEDBACK}:
        choices = f"; choose from {', '.join(sorted(strategy.parts))}" if strategy.parts else ""
        raise InputError(f"the strategy '{strategy.name}' has no part {min(unknown)!r}{choices}")
    if feedback and FEEDBACK not in strategy.parts - without:
        raise InputError(f"feedback's {min(feedback)} has no effect on a search without feedback")
    return strategy.adjusted(without, feedback) if without or feedback else strategy
