"""Topic files."""

from collections.abc import Sequence

from clir.files import StrPath
from clir.formats.lines import read_lines


def read_topics(
    path: StrPath,
    fields: Sequence[str] | None = None,
    language: str | None = None,
    encoding: str = "utf-8",
    *,
    rewrite_ids: str | None = None,
    split: str | None = None,
) -> dict[str, str]:
    rows = (line.partition("\t") for _, line in read_lines(path, encoding) if line.strip())
    return {topic.strip(): text.strip() for topic, _, text in rows}
