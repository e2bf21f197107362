"""A Moses n-best file as a translator of the sentences that it was made from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from clir.errors import InputError
from clir.formats.moses_nbest import read_nbest
from clir.limits import check_nbest
from clir.runtime.files import StrPath
from clir.text.operators import OPERATORS, split_operators
from clir.text.tokenizer import tokenize
from clir.translation import Hypothesis, Translation, Translator


class NbestFile(Translator):
    """Sentence k of the file translates `sources[k]`. Any other text is refused."""

    self_contained = True

    def __init__(self, path: StrPath, sources: Sequence[str] | None) -> None:
        self.path = path
        lists: dict[int, list[Hypothesis]] = defaultdict(list)
        for sentence, hypothesis in read_nbest(path):
            lists[sentence].append(hypothesis)
        if not lists:
            raise InputError("is empty; expected a moses.ini or an n-best list", path)
        if sources is None:
            problem = "an n-best list translates only the topics that it was made from; give them"
            raise InputError(problem, path)
        missing = [k for k, text in enumerate(sources) if k not in lists and text.strip()]
        if missing or max(lists) >= len(sources):
            problem = f"holds {len(lists):,} sentences, numbered up to {max(lists):,}"
            raise InputError(f"{problem}, but there are {len(sources):,} to translate", path)
        self._translations: dict[str, Translation] = {}
        for k, text in enumerate(sources):
            self._translations.setdefault(text, _translation(text, lists[k]))

    def translate(self, text: str, n: int = 1) -> Translation:
        check_nbest(n)
        if text not in self._translations:
            raise InputError(f"has no translation of {text[:80]!r}", self.path)
        translation = self._translations[text]
        return translation._replace(hypotheses=translation.hypotheses[:n])


def _translation(source: str, hypotheses: Iterable[Hypothesis]) -> Translation:
    parts = split_operators(source)
    tokens = [t for i, part in enumerate(parts) for t in ([part] if i % 2 else tokenize(part))]
    operators = OPERATORS.intersection(tokens)
    distinct: dict[str, Hypothesis] = {}
    for hypothesis in sorted(hypotheses, key=lambda hypothesis: -hypothesis.score):
        text = " ".join(w if w in operators else w.lower() for w in hypothesis.text.split())
        distinct.setdefault(text, hypothesis._replace(text=text))
    return Translation(tuple(tokens), tuple(distinct.values()) or (Hypothesis("", 0.0),))
