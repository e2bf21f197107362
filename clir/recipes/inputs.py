"""What to fingerprint, to tell whether something built on a translator is stale."""

from pathlib import Path

from clir.formats.moses_ini import is_moses_ini, read_ini
from clir.hub import model_files
from clir.names import hub_model, is_url, pool_members
from clir.runtime.files import StrPath
from clir.translate.open import moses_ini_at


def translator_files(translator: StrPath | None) -> list[Path]:
    """The files that hold a translator's content."""
    if members := pool_members(translator or ""):
        return [file for member in members for file in translator_files(member)]
    if translator is None or is_url(translator):
        return []
    if named := hub_model(translator):
        folder = model_files(named.model)
        return [*folder, Path(str(named._replace(model="" if folder else named.model)))]
    ini = moses_ini_at(translator)
    return [ini, *read_ini(ini).files()] if ini and is_moses_ini(ini) else [Path(translator)]
