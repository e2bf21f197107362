import subprocess
import sys

KERNEL = "from clir.jit import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"


def test_a_cached_kernel_is_reused_until_its_callee_changes(tmp_path):
    def run():
        code = "from outer import outer; print(outer(), len(outer.stats.cache_hits))"
        return subprocess.check_output(
            [sys.executable, "-c", code], cwd=tmp_path, text=True
        ).split()

    (tmp_path / "inner.py").write_text(KERNEL.format("", "inner", 1))
    (tmp_path / "outer.py").write_text(KERNEL.format("from inner import inner", "outer", "inner()"))
    assert run() == ["1", "0"]
    assert run() == ["1", "1"]
    (tmp_path / "inner.py").write_text(KERNEL.format("", "inner", 22))
    assert run() == ["22", "0"]
