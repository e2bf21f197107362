"""Measures by the names that ir_measures or trec_eval gives them."""

import re
from collections.abc import Iterable
from typing import Any

import ir_measures
import pytrec_eval

from clir import limits
from clir.errors import InputError
from clir.formats.lines import shown

DEFAULT_MEASURES = ("P@10", "nDCG@10", "MAP")
LARGEST_CUTOFF = 10**9

# An ir_measures measure, or the name of one that only trec_eval has.
Measure = Any

PROVIDER = ir_measures.providers.FallbackProvider(
    [ir_measures.pytrec_eval, ir_measures.judged, ir_measures.msmarco]
)
_SPELLINGS = {name.lower(): name for name in ir_measures.measures.registry}
_TREC_ONLY = {
    "gm_map", "gm_bpref", "11pt_avg", "utility", "binG", "G", "ndcg_rel", "Rndcg",
    "num_nonrel_judged_ret",
}  # fmt: skip
_TREC_ONLY_SERIES: dict[str, list[Any]] = {
    "relative_P": [5, 10, 15, 20, 30, 100, 200, 500, 1000],
    "Rprec_mult": [f"{step / 5:.2f}" for step in range(1, 11)],
}


def parse_measures(names: Iterable[str]) -> dict[str, Measure]:
    """Each measure under the name to report. One name may stand for several, as `P.5,10` does."""
    measures: dict[str, Measure] = {}
    for name in map(str, names):
        try:
            measures |= _parse(name.strip())
        except (ValueError, NameError, AssertionError, TypeError, KeyError, RecursionError):
            raise InputError(
                f"cannot compute {shown(name)}; measures are named as in ir_measures (P@10, "
                "nDCG@10, AP, R@100, RR) or trec_eval (P_10, ndcg_cut.10, map, official)"
            ) from None
    return measures


def _parse(name: str) -> dict[str, Measure]:
    if name in ("official", "all_trec", "set"):
        members = sorted(pytrec_eval.supported_nicknames[name] - {"runid", "relstring"})
        return {key: measure for member in members for key, measure in _parse(member).items()}
    if name in _TREC_ONLY_SERIES:
        return {f"{name}_{step}": f"{name}_{step}" for step in _TREC_ONLY_SERIES[name]}
    if name in _TREC_ONLY or re.fullmatch(r"relative_P_[1-9]\d{0,8}|Rprec_mult_\d\.\d\d", name):
        return {name: name}
    series = re.fullmatch(r"(\w*?[A-Za-z])(?:[._](\d[\d.,]*))?", name)
    if series and series[1] in pytrec_eval.supported_measures:
        measures = [_checked(measure) for measure in ir_measures.parse_trec_measure(name)]
        if len(measures) == 1:
            return {name: measures[0]}
        values = [measure[measure.AT_PARAM] for measure in measures]
        labels = [f"{value:.2f}" if isinstance(value, float) else value for value in values]
        return {f"{series[1]}_{label}": m for label, m in zip(labels, measures, strict=True)}
    spelt = re.sub(r"^\w+", lambda word: _SPELLINGS.get(word[0].lower(), word[0]), name)
    return {name: _checked(ir_measures.parse_measure(spelt))}


def _checked(measure: Measure) -> Measure:
    """Refuse what would crash trec_eval's code, which checks none of this."""
    measure.validate_params()
    params = measure.params
    gains = params.get("gains", {}).values()
    if not (
        1 <= params.get("cutoff", 1) <= LARGEST_CUTOFF
        and params.get("rel", 1) >= 1
        and 0 <= params.get("recall", 0) <= 1
        and all(type(gain) is int and 0 <= gain <= limits.GRADE for gain in gains)
        and PROVIDER.supports(measure(rel=1) if "rel" in params else measure)
    ):
        raise ValueError
    return measure
