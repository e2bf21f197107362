"""Full text in, full text out: splitting, decoding, recasing and detokenising."""

from collections.abc import Sequence
from typing import NamedTuple

from clir.text.sentences import split_sentences
from clir.text.tokenizer import tokenize_surface
from clir.translate.adapt.detokenize import detokenize
from clir.translate.adapt.glossary import Glossary
from clir.translate.adapt.recase import Recaser, capitalise_as
from clir.translate.translator import PhraseTranslator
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
        self.translator = translator
        decoder = translator if isinstance(translator, PhraseTranslator) else None
        system = decoder.system if decoder else None
        self._recaser = (
            Recaser(system.target, system.extras) if system else Recaser(Vocabulary.of([]), {})
        )
        providers = decoder.providers if decoder else ()
        self._glossaries = [p for _, p in providers if isinstance(p, Glossary)]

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
        translator = self.translator
        surface = tokenize_surface(text) if tokenize else text.split()
        if not isinstance(translator, PhraseTranslator):
            translation = translator.translate(text, n)
        elif tokenize:
            translation = translator.translate_tokens(translator.tokenize(text), n, text=text)
        else:
            translation = translator.translate_tokens(text.lower().split(), n)
        source = translation.source
        finished = tuple(self._finish(h, source, surface) for h in translation.hypotheses)
        return Sentence(text, source, finished)

    def _finish(
        self, hypothesis: Hypothesis, source: Sequence[str], surface: Sequence[str]
    ) -> Finished:
        words = hypothesis.text.split()
        tokens = self._recaser.recase(words, surface)
        for glossary in self._glossaries:
            for start, end, first, last in hypothesis.alignment.tolist():
                if written := glossary.written(source[start : end + 1], words[first : last + 1]):
                    tokens[first : last + 1] = written
        tokens = capitalise_as(tokens, surface)
        text = detokenize(tokens, self.translator.target_language)
        return Finished(text, tuple(t.removesuffix("-") or t for t in tokens), hypothesis)
