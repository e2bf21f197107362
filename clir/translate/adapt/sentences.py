"""Full text in, full text out: splitting, decoding, recasing and detokenising."""

from collections.abc import Sequence
from typing import NamedTuple

from clir.adapter import adapt
from clir.text.sentences import split_sentences
from clir.text.tokenizer import tokenize_surface
from clir.translate.adapt.detokenize import detokenize
from clir.translate.adapt.recase import Recaser, capitalise_as
from clir.translate.vocabulary import Vocabulary
from clir.translation import Hypothesis, Translator


class Finished(NamedTuple):
    """`tokens` are cased, and are the ones that the hypothesis's alignment counts."""

    text: str
    tokens: tuple[str, ...]
    hypothesis: Hypothesis


class Sentence(NamedTuple):
    source: str
    tokens: tuple[str, ...]
    hypotheses: tuple[Finished, ...]


class SentenceTranslator:
    """Wraps a translator, best one opened with `weights="sentence"`. Threads may share it."""

    def __init__(self, translator: Translator) -> None:
        self.translator = adapt(Translator, "translate", translator)
        self._untrained = Recaser(Vocabulary.of([]), {})

    def translate_text(self, text: str) -> str:
        """The best translation, with the text's line breaks."""
        return "\n".join(
            " ".join(sentence.hypotheses[0].text for sentence in self.translate(line))
            for line in text.split("\n")
        )

    def translate(self, text: str, n: int = 1) -> list[Sentence]:
        return [self.translate_sentence(sentence, n) for sentence in self.split(text)]

    def split(self, text: str) -> list[str]:
        return split_sentences(text, self.translator.source_language)

    def translate_sentence(self, text: str, n: int = 1, *, tokenize: bool = True) -> Sentence:
        """Nothing in a sentence is an operator. Without `tokenize`, spaces part the tokens."""
        surface = tokenize_surface(text) if tokenize else text.split()
        translation = self.translator.translate_sentence(text, n, not tokenize)
        source = translation.source
        finished = tuple(self._finish(h, source, surface) for h in translation.hypotheses)
        return Sentence(text, source, finished)

    def _finish(
        self, hypothesis: Hypothesis, source: Sequence[str], surface: Sequence[str]
    ) -> Finished:
        tokens = self.translator.recase(hypothesis, source, surface)
        if tokens is None:
            tokens = self._untrained.recase(hypothesis.text.split(), surface)
        tokens = capitalise_as(tokens, surface)
        text = detokenize(tokens, self.translator.target_language)
        return Finished(text, tuple(t.removesuffix("-") or t for t in tokens), hypothesis)
