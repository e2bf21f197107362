"""Scores files of translations, and translators, against one test set."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from clir.errors import InputError
from clir.evaluate.translation_scores import METRICS, Score, as_tokens, score_translations
from clir.formats.lines import read_lines
from clir.formats.parallel import read_references
from clir.formats.tables import to_text
from clir.runtime.files import StrPath


class Scored(NamedTuple):
    scores: dict[str, Score]
    # Known for a system that we decode with.
    unknown_rate: float | None = None
    perplexities: Sequence[float] = ()

    def as_json(self) -> dict[str, Any]:
        fit = {"unknown": self.unknown_rate, "perplexity": self.perplexities}
        scores = {metric: score._asdict() for metric, score in self.scores.items()}
        return scores | (fit if self.perplexities else {})


def score_systems(
    outputs: Sequence[StrPath] = (),
    translators: Sequence[StrPath] = (),
    *,
    references: Sequence[StrPath] = (),
    pairs: StrPath | None = None,
    reverse: bool = False,
    queries: bool = False,
    metrics: Sequence[str] = METRICS,
    seed: int = 0,
    encoding: str = "utf-8",
) -> dict[str, Scored]:
    """The first system is the baseline of the paired tests.

    With `queries`, case and tokenisation do not count, and translators use their query weights.
    """
    if bool(references) == bool(pairs):
        raise InputError("give either --reference or --pairs")
    if not outputs and not translators:
        raise InputError("give a file of translations or --translator")
    if translators and not pairs:
        raise InputError("--translator needs --pairs, for the texts to translate")
    systems = {str(path): _lines(path, encoding) for path in outputs}
    wanted = _reference_lines(references, encoding)
    if pairs and not translators:
        _, wanted = _test_set(pairs, ("", ""), reverse, encoding)
    fits = {}
    for path in translators:
        from clir.translate.adapt.fit import perplexities, translate_all, unknown_rate
        from clir.translate.open import open_decoder
        from clir.translation import QUERY, SENTENCE

        assert pairs
        translator = open_decoder(path, weights=QUERY if queries else SENTENCE)
        languages = translator.source_language, translator.target_language
        sources, wanted = _test_set(pairs, languages, reverse, encoding)
        systems[str(path)] = translate_all(translator, sources, sentences=not queries)
        texts = [text for each in wanted for text in each]
        fits[str(path)] = unknown_rate(translator, sources), perplexities(translator, texts)
    if queries:
        systems = {name: as_tokens(texts) for name, texts in systems.items()}
        wanted = [as_tokens(texts) for texts in wanted]
    scores = score_translations(systems, wanted, metrics, seed=seed)
    return {name: Scored(scores[name], *fits.get(name, ())) for name in systems}


def score_table(results: dict[str, Scored]) -> str:
    rows = []
    for system, result in results.items():
        for metric, (value, low, high, p, signature) in result.scores.items():
            tested = "" if p is None else f"{p:.3f}"
            rows.append(
                [system, metric, f"{value:.2f}", f"{low:.2f}", f"{high:.2f}", tested, signature]
            )
        if result.unknown_rate is not None:
            rows.append([system, "unknown %", f"{result.unknown_rate:.2f}", "", "", "", ""])
        for number, value in enumerate(result.perplexities):
            rows.append([system, f"perplexity LM{number}", f"{value:.2f}", "", "", "", ""])
    return to_text(["system", "metric", "score", "2.5%", "97.5%", "p", "signature"], rows)


def _lines(path: StrPath, encoding: str) -> list[str]:
    return [line for _, line in read_lines(path, encoding)]


def _reference_lines(paths: Sequence[StrPath], encoding: str) -> list[list[str]]:
    """For each line, its references. A blank one counts only if the line has no other."""
    files = [_lines(path, encoding) for path in paths]
    for path, lines in zip(paths, files, strict=True):
        if len(lines) != len(files[0]):
            raise InputError(
                f"has {len(lines):,} lines, but {paths[0]} has {len(files[0]):,}", path
            )
    return [[text for text in row if text.strip()] or [""] for row in zip(*files, strict=True)]


def _test_set(
    path: StrPath, languages: tuple[str, str], reverse: bool, encoding: str
) -> tuple[list[str], list[list[str]]]:
    rows = read_references(path, *languages, encoding, reverse=reverse)
    return [text for text, _ in rows], [texts for _, texts in rows]
