"""What OPUS and the hosts of ir_datasets reply, for loopback servers."""

import hashlib
import io
import json
import zipfile
from urllib.parse import parse_qsl, urlsplit


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as out:
        for name, text in files.items():
            out.writestr(name, text)
    return archive.getvalue()


class Opus:
    """The API answers as OpusTools' DbOperations.get_corpora does: with the rows that match."""

    def __init__(self):
        self.rows, self.files, self.url = [], {}, ""

    def add(self, corpus, version, pairs, source="de", target="en", latest=True):
        name = f"{corpus}.{source}-{target}"
        path = f"/OPUS-{corpus}/{version}/moses/{source}-{target}.txt.zip"
        sides = ("".join(f"{text}\n" for text in side) for side in zip(*pairs, strict=True))
        alignment = '<?xml version="1.0" encoding="utf-8"?>\n<cesAlign version="1.0"></cesAlign>'
        files = dict(zip((f"{name}.{source}", f"{name}.{target}"), sides, strict=True))
        extras = {"README": "Corpus Name: x", "LICENSE": "CC", f"{name}.xml": alignment}
        self.files[path] = 200, zipped(files | extras)
        row = {"corpus": corpus, "version": version, "source": source, "target": target}
        row |= {"preprocessing": "moses", "latest": str(latest), "url": path}
        self.rows.append(row | {"alignment_pairs": len(pairs), "documents": "", "size": 1})
        return path

    def __call__(self, path):
        parts = urlsplit(path)
        if parts.path != "/opusapi/":
            return self.files.get(parts.path, (404, b""))
        wanted = dict(parse_qsl(parts.query))
        if wanted.get("version") == "latest":
            del wanted["version"]
            wanted["latest"] = "True"
        rows = [r | {"url": self.url + r["url"]} for r in self.rows if r.items() >= wanted.items()]
        return 200, json.dumps({"corpora": rows}).encode()


def redirect_downloads(home, url, files):
    """Code for sitecustomize.py that sends every download of ir_datasets to `url`.

    `files` are the bytes that stand in for each path; their digests replace the published ones.
    """
    digests = {path: hashlib.md5(body).hexdigest() for path, body in files.items()}
    return f"""
import os
from urllib.parse import urlsplit
os.environ["IR_DATASETS_HOME"] = {str(home)!r}
import pkgutil
real = pkgutil.get_data

def get_data(package, resource):
    data = real(package, resource)
    if resource != "etc/downloads.json":
        return data
    import json
    def local(entry):
        if isinstance(entry.get("url"), str):
            path = urlsplit(entry["url"]).path
            entry["url"] = {url!r} + path
            entry["expected_md5"] = {digests!r}.get(path, entry.get("expected_md5"))
            entry.pop("irds_mirror", None)
        return entry
    return json.dumps(json.loads(data, object_hook=local)).encode()

pkgutil.get_data = get_data
"""
