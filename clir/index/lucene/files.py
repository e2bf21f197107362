"""What a Lucene index's folder shows without Java."""

from contextlib import suppress
from pathlib import Path

from clir.runtime.files import MANIFEST, StrPath

# Lucene does not record its analyzer, so its owner may name it in this file of the index's folder.
ANALYZER_FILE = "clir-analyzer.txt"


def lucene_commits(spec: StrPath) -> list[Path]:
    """Small files that change with every change to a Lucene index; none for any other folder."""
    with suppress(OSError):
        if not Path(spec, MANIFEST).exists():
            return sorted(Path(spec).glob("segments_*"))
    return []
