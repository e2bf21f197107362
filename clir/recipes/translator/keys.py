"""The keys of a translation recipe."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from clir.errors import InputError
from clir.formats.languages import language_code
from clir.recipes.sections import (
    RecipePath,
    RecipePaths,
    Section,
    SomePaths,
    TranslatorPath,
    as_list,
)
from clir.recipes.topics import TopicSet
from clir.text.normalize import stemmer
from clir.translate.train.stages import HIGHEST_ORDER, Combination

TEXT_METRICS = ("per", "bleu", "cder")


def _known_language(code: str) -> str:
    try:
        stemmer(code)
    except InputError as error:
        raise ValueError(str(error)) from None
    return code


class Tuning(Section):
    """What to tune on: `pairs`, `topics`, or training pairs that are `like` some queries."""

    pairs: RecipePath | None = None
    topics: Annotated[list[TopicSet], BeforeValidator(as_list)] = []
    like: RecipePath | None = None
    size: int | None = Field(default=None, ge=1)
    metric: str = "per"
    index: RecipePath | None = None
    seed: int = Field(default=0, ge=0)

    @property
    def to_retrieval(self) -> bool:
        return self.metric.lower() not in TEXT_METRICS

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(map(bool, [self.pairs, self.topics, self.like])) != 1:
            raise ValueError("give exactly one of pairs, topics and like")
        if self.to_retrieval and not (self.topics and self.index):
            choices = ", ".join(TEXT_METRICS)
            raise ValueError(
                f"the metric must be one of {choices}, or a retrieval measure with topics and index"
            )
        return self


class SentenceTuning(Tuning):
    metric: str = "bleu"


class Selection(Section):
    """Splits each source of text into what resembles a sample, and the rest."""

    method: Literal["moore-lewis", "bilingual", "retrieval"] = "moore-lewis"
    sample: RecipePaths = []
    sample_pairs: RecipePaths = []
    translator: TranslatorPath | None = None
    of: Annotated[list[Literal["parallel", "monolingual"]], BeforeValidator(as_list)] = [
        "parallel",
        "monolingual",
    ]
    share: float | None = Field(default=None, gt=0, le=1)
    rest: Literal["keep", "drop"] = "keep"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.sample or self.sample_pairs):
            raise ValueError("give a sample or sample_pairs")
        if self.method == "bilingual" and not self.sample_pairs:
            raise ValueError("bilingual selection needs sample_pairs")
        return self


class Synthetic(Section):
    """Target-language text, and the translator that gives it a source side."""

    text: SomePaths
    translator: TranslatorPath
    size: int | None = Field(default=None, ge=1)


class Tables(Section):
    combine: Combination = "concatenate"
    length: int | None = Field(default=None, ge=1, le=20)
    singleton_length: int | None = Field(default=None, ge=1)
    options: int | None = Field(default=None, ge=1)
    smooth: bool | None = None
    least_probability: float = Field(default=0, ge=0, lt=1)


class LanguageModels(Section):
    combine: Combination = "log-linear"
    order: int = Field(default=5, ge=1, le=HIGHEST_ORDER)


class Terminology(Section):
    glossary: RecipePaths = []
    memory: RecipePaths = []
    similarity: float = Field(default=0.7, gt=0, le=1)
    synonyms: RecipePaths = []


class TranslatorRecipe(Section):
    kind: Literal["translator"]
    source: Annotated[str, AfterValidator(language_code)]
    target: Annotated[str, AfterValidator(language_code), AfterValidator(_known_language)]
    reverse: bool = False
    encoding: str = "utf-8"

    parallel: SomePaths
    exclude: Annotated[list[str], BeforeValidator(as_list)] = []
    dictionaries: RecipePaths = []
    dictionary_repeats: int = Field(default=1, ge=1, le=100)
    synthetic: Synthetic | None = None
    monolingual: RecipePaths = []
    stems: bool = False
    selection: Selection | None = None
    tables: Tables = Tables()
    language_models: LanguageModels = LanguageModels()
    fit_to: RecipePath | None = None

    # A change to these keys needs no retraining.
    terminology: Terminology = Terminology()
    recovery: list[Literal["stem", "accents", "compound", "typo", "cognate"]] | None = None
    tuning: Annotated[list[Tuning], BeforeValidator(as_list)] = []
    sentence_tuning: Annotated[list[SentenceTuning], BeforeValidator(as_list)] = []

    @property
    def tunings(self) -> list[tuple[str, Tuning]]:
        """Each pass, with the name of the weights that it gives."""
        queries = [("retrieval" if each.to_retrieval else "query", each) for each in self.tuning]
        return [*queries, *(("sentence", each) for each in self.sentence_tuning)]

    @property
    def held_out(self) -> Tuning | None:
        """The pass whose pairs are taken out of the training data."""
        return next((tuning for _, tuning in self.tunings if tuning.like), None)

    @property
    def development(self) -> Tuning | None:
        """The pairs that interpolation weights are fitted to, if there are any such weights."""
        if "linear" not in (self.tables.combine, self.language_models.combine):
            return None
        if self.fit_to:
            return Tuning.model_construct(pairs=self.fit_to)
        return next((tuning for _, tuning in self.tunings if not tuning.to_retrieval), None)

    @model_validator(mode="after")
    def _check(self) -> Self:
        combinations = {self.tables.combine, self.language_models.combine}
        if "linear" in combinations and not self.development:
            raise ValueError("linear interpolation needs fit_to or a tuning set")
        if self.selection and self.selection.rest == "keep":
            apart = self.language_models.combine != "concatenate"
            used = {
                "parallel": self.tables.combine != "concatenate" or "linear" in combinations,
                "monolingual": apart and bool(self.monolingual),
            }
            if not any(used[kind] for kind in self.selection.of):
                raise ValueError(
                    'selection has no effect on text that is concatenated again; set rest = "drop"'
                    ' or combine = "linear"'
                )
        if sum(bool(tuning.like) for _, tuning in self.tunings) > 1:
            raise ValueError("only one tuning set can be chosen with like")
        for _, tuning in self.tunings:
            needed = [self.source] if tuning.to_retrieval else [self.source, self.target]
            if any(language not in topics.files for topics in tuning.topics for language in needed):
                raise ValueError(f"the tuning topics need files for {' and '.join(needed)}")
        if self.stems:
            _known_language(self.source)
        return self
