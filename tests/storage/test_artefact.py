import json
import os
import pickle
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

from clir.artefact import Kind, build_artefact, is_current, open_artefact
from clir.errors import ArtefactError
from clir.runtime.files import files_under, fingerprint, write_whole

KIND = Kind("model", 2)


def build(path, kind=KIND, inputs=(), value=1):
    with build_artefact(path, kind, {}, inputs) as writer:
        writer.array("numbers", np.full(8, value))
        writer.raw("bytes").write_bytes(b"abc")
    return path


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@given(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_side=0)))
def test_any_array_comes_back(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("artefact")
    with build_artefact(path, KIND, {"k": 1}) as writer:
        writer.array("values", values.T)
        writer.facts["size"] = values.size
    opened = open_artefact(path, KIND)
    np.testing.assert_array_equal(opened["values"], values.T, strict=True)
    assert (opened.settings, opened.facts) == ({"k": 1}, {"size": values.size})


def test_any_damage_is_reported_by_name(tmp_path):
    for file, whole in contents(build(tmp_path)).items():
        flipped = [whole[:n] + bytes([whole[n] ^ 1]) + whole[n + 1 :] for n in range(len(whole))]
        for damaged in [*flipped, whole[: len(whole) // 2], b""] if whole else []:
            file.write_bytes(damaged)
            with pytest.raises(ArtefactError) as caught:
                open_artefact(tmp_path, KIND)
            assert caught.value.path in (file, tmp_path)
        file.write_bytes(whole)
    next(tmp_path.glob("*/numbers.npy")).unlink()
    with pytest.raises(ArtefactError, match=r"numbers\.npy: .* missing"):
        open_artefact(tmp_path, KIND)
    assert not is_current(tmp_path, KIND, {})
    assert open_artefact(build(tmp_path), KIND)["numbers"][0] == 1


def test_opening_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    for save in (lambda f: f.write_bytes(pickle.dumps(Trap())), lambda f: np.save(f, [Trap()])):
        with build_artefact(tmp_path / "a", KIND, {}) as writer:
            save(writer.folder / "numbers.npy")
        with pytest.raises(ArtefactError, match="not a plain array"):
            open_artefact(tmp_path / "a", KIND)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("kind", "message"),
    [(Kind("model", 3), "upgrade clir"), (Kind("index", 2), "kind")],
)
def test_other_versions_and_kinds(tmp_path, kind, message):
    with pytest.raises(ArtefactError, match=message):
        open_artefact(build(tmp_path, kind), KIND)


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.write_text("mine"),
        lambda path: (path / "data-partial").mkdir(parents=True),
        lambda path: (path.mkdir(), (path / "manifest.json").write_text('{"name": "my app"}')),
        lambda path: build(path, Kind("index", 2)),
        lambda path: build(path, Kind("model", 3)),
    ],
)
def test_nothing_else_is_overwritten(tmp_path, make):
    make(tmp_path / "out")
    before = sorted(tmp_path.rglob("*")), contents(tmp_path)
    with pytest.raises(ArtefactError):
        build(tmp_path / "out")
    assert (sorted(tmp_path.rglob("*")), contents(tmp_path)) == before


def test_a_failed_build_changes_nothing(tmp_path):
    (tmp_path / "empty").mkdir()
    build(tmp_path / "old")
    (build(tmp_path / "edited") / "manifest.json").write_text("{")
    before = sorted(tmp_path.rglob("*")), contents(tmp_path)
    for name in ("new", "empty", "old", "edited"):
        with pytest.raises(KeyboardInterrupt), build_artefact(tmp_path / name, KIND, {}) as writer:
            writer.array("numbers", np.zeros(3))
            raise KeyboardInterrupt
    assert (sorted(tmp_path.rglob("*")), contents(tmp_path)) == before


def test_a_rebuild_keeps_readers_and_the_users_files(tmp_path):
    old = open_artefact(build(tmp_path / "a"), KIND)
    (tmp_path / "a/notes.txt").write_text("mine")
    build(tmp_path / "a", value=2)
    assert len(list(tmp_path.glob("a/data-*"))) == 1
    assert (tmp_path / "a/notes.txt").read_text() == "mine"
    with build_artefact(tmp_path / "b", KIND, {}) as writer:
        writer.keep(old, old.arrays)
    for artefact in (old, open_artefact(tmp_path / "b", KIND)):
        assert (artefact["numbers"][0], bytes(artefact["bytes"])) == (1, b"abc")


def test_staleness_follows_content_and_names_within_a_folder(tmp_path):
    pages = tmp_path / "pages"
    pages.mkdir()
    (pages / "manifest.json").write_text(json.dumps({"name": "site"}))
    (pages / "a.txt").write_text("one")
    out = build(pages / "index", inputs=[pages])
    assert is_current(out, KIND, {}, [pages])
    assert fingerprint(shutil.copytree(pages, tmp_path / "moved")) == fingerprint(pages)
    (tmp_path / "moved/a.txt").write_text("two")
    (pages / "a.txt").rename(pages / "b.txt")
    assert not is_current(out, KIND, {}, [tmp_path / "moved"])
    assert not is_current(out, KIND, {}, [pages])
    assert not is_current(build(out, inputs=["-"]), KIND, {}, ["-"])


def test_linked_folders_are_read_once(tmp_path):
    for name in ("input", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "elsewhere/a.txt").touch()
    (tmp_path / "input/link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "input/loop").symlink_to(tmp_path / "input")
    assert files_under(tmp_path / "input") == [tmp_path / "input/link/a.txt"]


def test_a_replaced_file_stays_private_and_an_open_one_is_added_to(tmp_path):
    path = tmp_path / "run"
    path.touch(0o600)
    with write_whole(path) as file:
        file.write("one\n")
    with path.open("a") as redirected, write_whole(f"/dev/fd/{redirected.fileno()}") as file:
        file.write("two\n")
    assert (path.stat().st_mode & 0o777, path.read_text()) == (0o600, "one\ntwo\n")
