"""A set of judged topics in several languages, as recipes name it."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from clir.experiment.recipe import RecipePath, Section, as_list
from clir.formats.qrels import read_qrels
from clir.formats.topics import read_topics


class TopicSet(Section):
    """One file of topics for each language, under the same ids, and their judgments."""

    qrels: RecipePath
    files: dict[str, RecipePath] = Field(min_length=1)
    fields: Annotated[list[str], BeforeValidator(as_list)] | None = None
    rewrite_ids: str | None = None
    split: str | None = None
    encoding: str = "utf-8"

    def judgments(self) -> dict[str, dict[str, int]]:
        return read_qrels(self.qrels, encoding=self.encoding)

    def texts(self, language: str) -> dict[str, str]:
        """All topics of a language in file order, judged or not."""
        return read_topics(
            self.files[language],
            self.fields,
            language,
            self.encoding,
            rewrite_ids=self.rewrite_ids,
            split=self.split,
        )
