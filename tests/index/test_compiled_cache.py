import os
import shutil
import subprocess
import sys
from pathlib import Path

import clir

RUN_A_KERNEL = """
from clir.index.write import chunks
chunks.ChunkTable()
print(chunks.__file__, sum(chunks._find_chunks.stats.cache_hits.values()))
"""


def test_compiled_code_is_cached_when_the_package_is_read_only(tmp_path):
    site, home = tmp_path / "site", tmp_path / "home"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(clir.__file__).parent, site / "clir", ignore=ignore)
    # Permissions do not bind root, but a file in the way of the cache's folder does.
    for package in site.rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    home.mkdir()
    env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    env |= {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    command = [sys.executable, "-c", RUN_A_KERNEL]
    outputs = [subprocess.check_output(command, cwd=site, env=env, text=True) for _ in range(2)]
    assert outputs == [f"{site / 'clir/index/write/chunks.py'} {hits}\n" for hits in (0, 1)]
    assert any(home.rglob("*.nbi"))
