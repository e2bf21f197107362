"""What to fingerprint, to tell whether something built on a translator is stale."""

from pathlib import Path

from clir.experiment.recipe import is_url
from clir.files import StrPath
from clir.formats.moses_ini import is_moses_ini, read_ini
from clir.translate.open import moses_ini_at


def translator_files(translator: StrPath | None) -> list[Path]:
    """The files that hold a translator's content."""
    if translator is None or is_url(translator):
        return []
    ini = moses_ini_at(translator)
    return [ini, *read_ini(ini).files()] if ini and is_moses_ini(ini) else [Path(translator)]
