"""The recipe of an index."""

from pathlib import Path
from typing import Literal

from clir.errors import ArtefactError
from clir.names import is_url
from clir.recipes.sections import (
    Section,
    SomePaths,
    is_recipe,
    load_recipe,
    output_folder,
    refuse_undoing,
)
from clir.runtime.files import StrPath
from clir.runtime.progress import log, stage


class IndexRecipe(Section):
    kind: Literal["index"]
    documents: SomePaths
    language: str = "en"
    encoding: str = "utf-8"


def ensure_engine(path: StrPath) -> StrPath:
    """As `ensure_index`, but an address stays as it is."""
    return path if is_url(path) else ensure_index(path)


def ensure_index(path: StrPath) -> Path:
    """The index that `path` names: a recipe's, built if stale, or a finished one as it is."""
    from clir.index.build import build_index, index_is_current
    from clir.index.update import upgrade_index

    if not is_recipe(path):
        return Path(path)
    recipe, out = load_recipe(path, IndexRecipe), output_folder(path)
    if index_is_current(recipe.documents, out, recipe.language, recipe.encoding):
        log.debug("%s is up to date", out)
        upgrade_index(out)
    elif _updated_in_place(out):
        refuse_undoing("changed by clir index", path)
    else:
        with stage(f"Building {out}"):
            build_index(recipe.documents, out, recipe.language, recipe.encoding)
    return out


def _updated_in_place(out: Path) -> bool:
    from clir.artefact import read_manifest
    from clir.index.layout import KIND

    try:
        return "updated" in read_manifest(out, KIND)["settings"]
    except ArtefactError:
        return False
