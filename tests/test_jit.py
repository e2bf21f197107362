import os
import subprocess
import sys

import numpy as np
import pytest

from clir.jit import lowest_bit, prefetch

KERNEL = "from clir.jit import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"


@pytest.mark.parametrize("place", ["beside the source", "NUMBA_CACHE_DIR", "user's cache"])
def test_a_cached_kernel_is_reused_until_its_callee_changes(tmp_path, place):
    env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    env |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "user")}
    if place == "NUMBA_CACHE_DIR":
        env[place] = str(tmp_path / "named")
    elif place == "user's cache":
        (tmp_path / "__pycache__").touch()  # as if read-only, even for root

    def run():
        code = "from outer import outer; print(outer(), len(outer.stats.cache_hits))"
        command = [sys.executable, "-c", code]
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True).split()

    for name, callee in ("outer", "middle"), ("middle", "inner"):
        source = KERNEL.format(f"from {callee} import {callee}", name, f"{callee}()")
        (tmp_path / f"{name}.py").write_text(source)
    (tmp_path / "inner.py").write_text(KERNEL.format("", "inner", 1))
    assert run() == ["1", "0"]
    assert run() == ["1", "1"]
    (tmp_path / "inner.py").write_text(KERNEL.format("", "inner", 22))
    os.utime(tmp_path / "inner.py", (0, 0))  # installers may keep a file's old date
    assert run() == ["22", "0"]


def test_the_lowest_bit_of_each_place():
    assert [lowest_bit(np.uint64(2**63 | 2**place)) for place in range(64)] == [*range(64)]


def test_prefetching_outside_an_array_is_harmless():
    for place in -(2**40), 0, 2**40:
        prefetch(np.zeros(1), place)
