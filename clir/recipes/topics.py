"""A set of judged topics in several languages, as recipes name it."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from clir.formats.qrels import Qrels, read_qrels
from clir.formats.topic_ids import check_shared_topics
from clir.formats.topics import read_topics
from clir.recipes.sections import RecipePath, Section, as_list
from clir.runtime.progress import log


class TopicSet(Section):
    """One file of topics for each language, under the same ids, and their judgments."""

    qrels: RecipePath
    files: dict[str, RecipePath] = Field(min_length=1)
    fields: Annotated[list[str], BeforeValidator(as_list)] | None = None
    rewrite_ids: str | None = None
    split: str | None = None
    encoding: str = "utf-8"

    def judgments(self) -> Qrels:
        return read_qrels(self.qrels, self.encoding, split=self.split)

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

    def texts_to_score(self, language: str, qrels: Qrels) -> dict[str, str]:
        """As `texts`, but it says if judged topics are missing, and refuses if all are."""
        topics, file = self.texts(language), self.files[language]
        check_shared_topics(qrels, topics, str(file), "topics.rewrite_ids =", str(self.qrels))
        if missing := len(qrels.keys() - topics.keys()):
            log.warning("%s lacks %d of %d judged topics; they score 0", file, missing, len(qrels))
        return topics
