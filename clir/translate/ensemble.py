"""Several translators as one, so that a reranker can choose among all their hypotheses."""

from collections.abc import Sequence
from itertools import chain, zip_longest

import numpy as np

from clir.errors import InputError
from clir.translation import NO_SPANS, Hypothesis, SourceWord, Translation, Translator


class Ensemble(Translator):
    """The members take turns to give their next best hypothesis.

    Scores of different models cannot be compared, so each is taken relative to its model's best;
    a hypothesis scores the log of the sum of these odds. Its features are, for each member i,
    `Pooled{i}_0` (whether the member has it), `_1` (its odds there) and `_2` (1 / its rank there),
    and the member's own features, or their mean over the member's list if it is not in that list.
    """

    def __init__(self, members: Sequence[Translator]) -> None:
        self.members = tuple(members)
        self.source_language = _agreed("from", [member.source_language for member in members])
        self.target_language = _agreed("into", [member.target_language for member in members])
        self.self_contained = all(member.self_contained for member in members)
        # Positions in the source are those of one member: the first with a lexicon.
        self._lead = next((n for n, member in enumerate(members) if member.has_lexicon), 0)
        self.has_lexicon = members[self._lead].has_lexicon

    def alternatives(self, source: Sequence[str]) -> list[SourceWord]:
        return self.members[self._lead].alternatives(source)

    def translate(self, text: str, n: int = 1) -> Translation:
        translations = [member.translate(text, n) for member in self.members]
        lists = [translation.hypotheses for translation in translations]
        turns = filter(None, chain.from_iterable(zip_longest(*lists)))
        texts = list(dict.fromkeys(hypothesis.text for hypothesis in turns))[:n]

        columns: dict[str, np.ndarray] = {}
        for number, hypotheses in enumerate(lists):
            # The first to use a name keeps it, so a reranker trained on one member still fits.
            for name, column in _features(number, hypotheses, texts).items():
                columns[f"Member{number}{name}" if name in columns else name] = column
        odds = np.sum([columns[f"Pooled{number}_1"] for number in range(len(lists))], axis=0)
        scores = np.log(np.maximum(odds, np.finfo(float).tiny))

        lead = translations[self._lead]
        spans = {hypothesis.text: hypothesis.alignment for hypothesis in lead.hypotheses}
        names, values = tuple(columns), np.column_stack(list(columns.values()))
        joint = [
            Hypothesis(text, score, names, row, spans.get(text, NO_SPANS))
            for text, score, row in zip(texts, scores.tolist(), values, strict=True)
        ]
        joint.sort(key=lambda hypothesis: -hypothesis.score)
        copied = tuple(word for word in lead.untranslated if word in joint[0].text.split())
        return Translation(lead.source, tuple(joint), copied)


def _features(
    number: int, hypotheses: Sequence[Hypothesis], texts: Sequence[str]
) -> dict[str, np.ndarray]:
    """What one member says of each text."""
    places = {h.text: place for place, h in reversed(list(enumerate(hypotheses)))}
    rows = np.array([places.get(text, -1) for text in texts])
    offered = rows >= 0
    scores = np.array([hypothesis.score for hypothesis in hypotheses])
    values = np.array([hypothesis.feature_values for hypothesis in hypotheses])
    own = np.where(offered[:, None], values[rows], values.mean(axis=0))
    return {
        **dict(zip(hypotheses[0].feature_names, own.T, strict=True)),
        f"Pooled{number}_0": offered.astype(float),
        f"Pooled{number}_1": offered * np.exp(scores - scores.max())[rows],
        f"Pooled{number}_2": offered / (np.abs(rows) + 1),
    }


def _agreed(side: str, languages: list[str]) -> str:
    known = sorted(set(filter(None, languages)))
    if len(known) > 1:
        raise InputError(f"cannot join translators {side} {' and '.join(known)}")
    return known[0] if known else ""
