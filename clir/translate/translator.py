"""The phrase-based translator: from text to named, aligned hypotheses."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Protocol, Self, get_args

import numpy as np

from clir.errors import InputError
from clir.formats.moses_nbest import value_names
from clir.limits import check_nbest, check_query
from clir.text.operators import split_operators
from clir.text.tokenizer import is_literal, tokenize
from clir.translate.adapt.glossary import Glossary
from clir.translate.adapt.recase import Recaser
from clir.translate.decode.decoder import Decoded, decode
from clir.translate.decode.features import (
    OPTIONS,
    Feature,
    column_count,
    named_weights,
    weight_vector,
)
from clir.translate.decode.gather import PROVIDER_SIZE, Extra
from clir.translate.decode.model import DecoderModel
from clir.translate.decode.options import OPERATOR
from clir.translate.decode.span_option import OptionProvider, SpanOption
from clir.translate.system import System, Weights
from clir.translate.vocabulary import Vocabulary
from clir.translation import Hypothesis, SourceWord, Translation, Translator

BEAM = 400
RECOVERY_FEATURE = "Recovery"
Distinct = Literal["terms", "surface"]


class WordKnowledge(Protocol):
    """What the translator asks about single words, beyond the phrase tables."""

    def respell(self, tokens: Sequence[str], text: str = "") -> list[str]: ...

    def options(self, tokens: Sequence[str]) -> Sequence[SpanOption]: ...

    def alternatives(self, tokens: Sequence[str]) -> list[SourceWord]: ...


@dataclass(frozen=True, eq=False)
class PhraseTranslator(Translator):
    """Immutable and safe to share between threads; `dataclasses.replace` changes a setting."""

    model: DecoderModel
    given_weights: Weights = field(default_factory=dict)
    distinct: Distinct = "surface"
    beam: int = BEAM  # hypotheses scored for each source word
    tokenize: Callable[[str], list[str]] = tokenize
    recovery: WordKnowledge | None = None
    providers: tuple[tuple[str, OptionProvider], ...] = ()
    system: System | None = None  # None for a moses.ini
    has_lexicon = self_contained = True

    def __post_init__(self) -> None:
        if self.beam < 1 or self.distinct not in get_args(Distinct):
            raise InputError("the beam must be positive, and distinct 'terms' or 'surface'")

    @cached_property
    def source_language(self) -> str:  # type: ignore[override]
        return self.model.source_language

    @cached_property
    def target_language(self) -> str:  # type: ignore[override]
        return self.model.target_language

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """The model's features, then one for each provider."""
        features = list(self.model.features)
        for name, _ in self._providers:
            name += str(sum(feature.name.rstrip("0123456789") == name for feature in features))
            features.append(Feature(name, OPTIONS, column_count(features), PROVIDER_SIZE))
        return tuple(features)

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        """A name for each value of a hypothesis, such as `LM0` and `TranslationModel0_2`."""
        return tuple(name for f in self.features for name in value_names(f.name, f.size))

    @cached_property
    def columns(self) -> np.ndarray:
        """Where each value of a hypothesis has its weight in `vector`."""
        return np.array([column for feature in self.features for column in feature.columns])

    @cached_property
    def vector(self) -> np.ndarray:
        return weight_vector(self.features, self.given_weights)

    @property
    def weights(self) -> dict[str, list[float]]:
        return named_weights(self.features, self.vector)

    def with_weights(self, weights: Weights) -> Self:
        """A translator in which these weights replace the current ones of their features."""
        return replace(self, given_weights={**self.given_weights, **weights})

    def with_options(self, provider: OptionProvider, name: str = "Options") -> Self:
        """A translator that also uses a provider's options, under the feature `<name>0`."""
        return replace(self, providers=(*self.providers, (name, provider)))

    def translate(self, text: str, n: int = 1) -> Translation:
        """Operators stay in place, and the text between them is translated on its own."""
        check_query(text)
        parts = split_operators(text)
        stretches = [self._respelled(self.tokenize(part), part) for part in parts[::2]]
        return self._translate(stretches, parts[1::2], n)

    def translate_tokens(self, tokens: Sequence[str], n: int = 1, text: str = "") -> Translation:
        """For tokens that hold no operators. Their `text` may show which are abbreviations."""
        check_query("".join(tokens))
        return self._translate([self._respelled(tokens, text)], [], n)

    def translate_sentence(self, text: str, n: int = 1, tokenized: bool = False) -> Translation:
        if tokenized:
            return self.translate_tokens(text.lower().split(), n)
        return self.translate_tokens(self.tokenize(text), n, text=text)

    def recase(
        self, hypothesis: Hypothesis, source: Sequence[str], surface: Sequence[str]
    ) -> list[str]:
        """A glossary's terms are written as the glossary has them."""
        words = hypothesis.text.split()
        tokens = self._recaser.recase(words, surface)
        for glossary in (p for _, p in self.providers if isinstance(p, Glossary)):
            for start, end, first, last in hypothesis.alignment.tolist():
                if written := glossary.written(source[start : end + 1], words[first : last + 1]):
                    tokens[first : last + 1] = written
        return tokens

    def alternatives(self, source: Sequence[str]) -> list[SourceWord]:
        return self.recovery.alternatives(source) if self.recovery else []

    @cached_property
    def _recaser(self) -> Recaser:
        system = self.system
        return Recaser(system.target, system.extras) if system else Recaser(Vocabulary.of([]), {})

    @cached_property
    def _providers(self) -> tuple[tuple[str, OptionProvider], ...]:
        recovery = ((RECOVERY_FEATURE, self._recovered),) if self.recovery else ()
        return recovery + self.providers

    def _recovered(self, tokens: Sequence[str]) -> list[SpanOption]:
        """In a query, no misaligned phrase may turn `500 mg` into another dose."""
        assert self.recovery
        literals = enumerate(tokens) if self.distinct == "terms" else ()
        return [
            *self.recovery.options(tokens),
            *(
                SpanOption(i, i + 1, (t.lower(),), forced=True)
                for i, t in literals
                if is_literal(t)
            ),
        ]

    def _respelled(self, tokens: Sequence[str], text: str) -> list[str]:
        return self.recovery.respell(tokens, text) if self.recovery and tokens else list(tokens)

    def _translate(self, stretches: list[list[str]], operators: list[str], n: int) -> Translation:
        check_nbest(n)
        tokens: list[str] = []
        extras: list[Extra] = []
        for stretch, operator in zip(stretches, [*operators, None], strict=True):
            if stretch:
                extras += self._provided(stretch, len(tokens))
                tokens += stretch
            if operator:
                kept = SpanOption(len(tokens), len(tokens) + 1, (operator,), forced=True)
                extras.append(Extra(kept, OPERATOR))
                tokens.append(operator)
        names = self.feature_names
        if not tokens:
            return Translation((), (Hypothesis("", 0.0, names, np.zeros(len(names))),))
        as_bags = self.distinct == "terms"
        found = decode(self.model, self.vector, tokens, extras, n, self.beam, as_bags)
        rows = found.words, found.scores, found.values[:, self.columns], found.alignments
        hypotheses = [
            Hypothesis(" ".join(words), score, names, values, alignment)
            for words, score, values, alignment in zip(*rows, strict=True)
        ]
        return Translation(tuple(tokens), tuple(hypotheses), _untranslated(tokens, found))

    def _provided(self, tokens: list[str], offset: int) -> Iterator[Extra]:
        features = self.features[len(self.model.features) :]
        for (name, provider), feature in zip(self._providers, features, strict=True):
            for option in provider(tokens):
                start, end = option.start, option.end
                if not (0 <= start < end <= len(tokens) and math.isfinite(option.score)):
                    raise InputError(f"{name} gave an impossible option: {option}")
                if offset:
                    option = option._replace(start=start + offset, end=end + offset)
                yield Extra(option, feature.column)


def _untranslated(tokens: Sequence[str], found: Decoded) -> tuple[str, ...]:
    if all(found.known):
        return ()
    return tuple(
        tokens[start]
        for start, end, first, last in sorted(found.alignments[0].tolist())
        if start == end
        and not found.known[start]
        and found.words[0][first : last + 1] == [tokens[start]]
    )
