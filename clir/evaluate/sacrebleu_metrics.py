"""sacreBLEU's BLEU, chrF and TER, as statistics that add up over sentences.

The bootstrap scores a thousand sums of these. sacreBLEU's public API has the statistics of BLEU and
TER, but only the n-grams of chrF, which are therefore matched here.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from sacrebleu import BLEU, CHRF, TER, extract_char_ngrams


class SacrebleuMetric(ABC):
    """With sacreBLEU's default settings. Scores are in percent."""

    kind: Any  # sacreBLEU's class

    def __init__(self) -> None:
        self.metric = self.kind()

    def signature(self, references: Sequence[Sequence[str]]) -> str:
        """It states the number of references, so blank ones will do."""
        streams = list(zip_longest(*([""] * len(texts) for texts in references)))
        return str(self.kind(references=streams).get_signature())

    @abstractmethod
    def statistics(self, text: str, references: Sequence[str]) -> list[float]:
        """Of one sentence."""

    @abstractmethod
    def score(self, totals: list[float]) -> float:
        """From statistics summed over the sentences."""


class _Bleu(SacrebleuMetric):
    kind = BLEU

    def statistics(self, text: str, references: Sequence[str]) -> list[float]:
        # A corpus of one sentence, since `sentence_score` logs advice at every call.
        found = self.metric.corpus_score([text], [[reference] for reference in references])
        return [found.sys_len, found.ref_len, *found.counts, *found.totals]

    def score(self, totals: list[float]) -> float:
        length, reference_length, *counts = map(int, totals)
        order, smoothing = self.metric.max_ngram_order, self.metric.smooth_method
        matches, ngrams = counts[:order], counts[order:]
        return BLEU.compute_bleu(matches, ngrams, length, reference_length, smoothing).score


class _Chrf(SacrebleuMetric):
    kind = CHRF

    def statistics(self, text: str, references: Sequence[str]) -> list[float]:
        """Against the reference that scores best."""
        return max((self._counts(text, reference) for reference in references), key=self.score)

    def score(self, totals: list[float]) -> float:
        """The F-score of the mean precision and recall, over the orders that both sides have."""
        precision = recall = orders = 0.0
        for found, wanted, matches in zip(totals[::3], totals[1::3], totals[2::3], strict=True):
            if found and wanted:
                precision += matches / found
                recall += matches / wanted
                orders += 1
        if not precision:
            return 0.0
        precision, recall, weight = precision / orders, recall / orders, CHRF.BETA**2
        return 100 * ((1 + weight) * precision * recall / (weight * precision + recall))

    def _counts(self, text: str, reference: str) -> list[float]:
        """For each order: the text's n-grams, the reference's, and the matches."""
        counts: list[float] = []
        for order in range(1, CHRF.CHAR_ORDER + 1):
            found, wanted = extract_char_ngrams(text, order), extract_char_ngrams(reference, order)
            # A reference that is too short for an order does not lower the precision.
            counts += found.total() if wanted else 0, wanted.total(), (found & wanted).total()
        return counts


class _Ter(SacrebleuMetric):
    kind = TER

    def statistics(self, text: str, references: Sequence[str]) -> list[float]:
        found = self.metric.sentence_score(text, references)
        return [found.num_edits, found.ref_length]

    def score(self, totals: list[float]) -> float:
        edits, reference_length = totals
        return 100 * (edits / reference_length if reference_length else float(edits > 0))


SACREBLEU_METRICS: dict[str, type[SacrebleuMetric]] = {"BLEU": _Bleu, "chrF": _Chrf, "TER": _Ter}
