"""The topics or judgments inside a folder or archive, such as a BEIR collection."""

import re
from collections.abc import Iterator

from clir.errors import InputError
from clir.formats.sources import Source, bundles
from clir.names import is_name
from clir.runtime.files import StrPath

ALL = "all"
QRELS_NAME = re.compile(r"(^|/)qrels?(\b|_)", re.IGNORECASE)
TOPICS_NAME = re.compile(r"(^|/)(topics|quer(y|ies))(\b|_)", re.IGNORECASE)


def topic_files(path: StrPath) -> Iterator[Source]:
    for bundle in _bundles(path):
        yield from [file for file in bundle if TOPICS_NAME.search(file.inner)] or bundle


def qrels_files(path: StrPath, split: str | None) -> Iterator[Source]:
    """With several splits to choose from, `test` is the default."""
    if split and is_name(path):
        raise InputError("--split does not apply; the id names the split", path)
    for bundle in _bundles(path):
        files = [file for file in bundle if QRELS_NAME.search(file.inner)] or bundle
        if split != ALL and (split or len(files) > 1):
            chosen = [file for file in files if (split or "test") in _words(file)]
            if not chosen and (split or any({"train", "dev"} & _words(file) for file in files)):
                names = ", ".join(file.plain_name.name for file in files[:10])
                problem = f"has no judgments for --split {split or 'test'}; it has {names}"
                raise InputError(problem, path)
            files = chosen or files
        yield from files


def _words(file: Source) -> set[str]:
    return set(re.split(r"[-._]", file.plain_name.name.lower()))


def _bundles(path: StrPath) -> Iterator[list[Source]]:
    for bundle in bundles(path):
        yield [file for file in bundle if not file.is_notice]
