"""The examples of the pages on formats, evaluation and storage, run as they are printed."""

from pathlib import Path

import pytest

from tests import manual

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["formats", "evaluation", "storage"])
def test_examples(tmp_path, page):
    for folder in ("index", "topics", "qrels"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    printed = manual.run("".join(manual.blocks(page, "sh")), tmp_path)
    assert printed
    assert "".join(manual.blocks(page, "text")) in printed
    exec("".join(manual.blocks(page, "python")), {})
