import io
import tarfile
import zipfile

import pytest


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    """Write a file, or a dict of files as a folder, zip or tgz, in a new place. Return its path."""

    def write(name, content):
        path = tmp_path_factory.mktemp("input") / name
        if not isinstance(content, dict):
            path.write_bytes(as_bytes(content))
        elif name.endswith(".zip"):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for inner, data in content.items():
                    archive.writestr(inner, data)
        elif name.endswith((".tgz", ".tar")):
            with tarfile.open(path, "w:gz" if name.endswith(".tgz") else "w") as archive:
                for inner, data in content.items():
                    entry = tarfile.TarInfo(inner)
                    entry.size = len(as_bytes(data))
                    archive.addfile(entry, io.BytesIO(as_bytes(data)))
        else:
            for inner, data in content.items():
                (path / inner).parent.mkdir(parents=True, exist_ok=True)
                (path / inner).write_bytes(as_bytes(data))
        return path

    return write
