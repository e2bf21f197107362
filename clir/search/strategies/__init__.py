"""Ways to turn a translation into a query."""

STRATEGIES = ("first-best", "rerank", "merge", "structured", "default")
