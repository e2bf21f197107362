"""The candidate translations of one word, with the weights from all methods added up."""

from collections.abc import Iterable

# A weight, a target text, and the method that proposed it
Candidate = tuple[float, str, str]
_LEAST_SHARE = 0.006


class CandidateWeights:
    """The weight of each candidate, and the method that contributed most to it."""

    __slots__ = ("origins", "total", "weights")

    def __init__(self) -> None:
        self.weights: dict[str, float] = {}
        self.origins: dict[str, str] = {}
        self.total = 0.0

    def add(self, texts: Iterable[tuple[str, float]], scale: float, origin: str) -> None:
        """Add texts, given heaviest first. Those too light beside the total so far are dropped."""
        weights, total = self.weights, self.total
        for text, weight in texts:
            weight *= scale
            if weight < _LEAST_SHARE * (total + 1):
                break
            before = weights.get(text, 0.0)
            if weight > before:
                self.origins[text] = origin
            weights[text] = before + weight
            total += weight
        self.total = total


def total_weight(candidates: list[Candidate]) -> float:
    """The sum of the weights, plus 1 for the case that no candidate is right."""
    return sum([weight for weight, _, _ in candidates], 1.0)
