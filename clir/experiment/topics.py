"""A set of judged topics in several languages, as recipes name it."""

import re

from clir.errors import InputError
from clir.experiment.recipe import RecipePath, Section


class TopicSet(Section):
    """One file of topics for each language, under the same ids, and their judgments."""

    qrels: RecipePath
    files: dict[str, RecipePath]
    fields: list[str] | None = None
    rewrite_ids: tuple[re.Pattern[str], str] | None = None
    encoding: str = "utf-8"

    def judgments(self) -> dict[str, dict[str, int]]:
        from clir.formats.qrels import read_qrels

        return read_qrels(self.qrels, encoding=self.encoding)

    def texts(self, language: str) -> dict[str, str]:
        """All topics of a language in file order, judged or not."""
        from clir.formats.topics import read_topics

        topics = read_topics(
            self.files[language], fields=self.fields, language=language, encoding=self.encoding
        )
        if self.rewrite_ids is None:
            return topics
        pattern, replacement = self.rewrite_ids
        rewritten = {pattern.sub(replacement, id): text for id, text in topics.items()}
        if len(rewritten) < len(topics):
            raise InputError("rewrite_ids gives two topics the same id", self.files[language])
        return rewritten
