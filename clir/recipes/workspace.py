"""A workspace: the folders for recipes, topics and judgments, with the sample in them."""

from pathlib import Path

from clir.errors import InputError
from clir.runtime.files import StrPath, write_whole
from clir.runtime.source_code import PACKAGE

FOLDERS = ("index", "translate", "rerank", "rank", "topics", "qrels", "runs")
IGNORED = """\
# Artefacts, runs and reports land in folders beside their recipes.
/index/*/
/translate/*/
/rerank/*/
/rank/*/
/runs/*/
"""


def starter_files(*, sample_only: bool = False) -> dict[Path, bytes]:
    """The sample and the shipped recipes, by their place in a workspace."""
    # The build maps the checkout's folders into the package (see hatch.toml).
    root = PACKAGE / "starter" if (PACKAGE / "starter").is_dir() else PACKAGE.parent
    files = {
        file.relative_to(root): file.read_bytes()
        for folder in FOLDERS
        for pattern in (["sample*"] if sample_only else ["sample*", "*.toml"])
        for file in sorted((root / folder).glob(pattern))
        if file.is_file()
    }
    return files | {Path(".gitignore"): IGNORED.encode()}


def init_workspace(folder: StrPath, *, sample_only: bool = False) -> list[Path]:
    """Add the files that the folder lacks. Returns those left as they were although they differ."""
    folder = Path(folder)
    for path in (folder, *(folder / name for name in FOLDERS)):
        if path.exists() and not path.is_dir():
            raise InputError("is a file, where the workspace needs a folder", path)
    kept = []
    for name, content in starter_files(sample_only=sample_only).items():
        path = folder / name
        if not path.exists() and not path.is_symlink():
            with write_whole(path, binary=True) as out:
                out.write(content)
        elif not path.is_file() or path.read_bytes() != content:
            kept.append(path)
    return kept
