"""Parallel corpora from OPUS (https://opus.nlpl.eu), each downloaded once."""

import os
import re
import time
import zipfile
from pathlib import Path

import httpx

from clir.errors import InputError, ServiceError
from clir.names import OPUS
from clir.runtime.files import write_whole
from clir.runtime.progress import REPORT_SECONDS, log

API = "https://opus.nlpl.eu/opusapi/"
TIMEOUT_SECONDS = 60
_PART = r"\w[\w.-]{0,99}"
_NAME = re.compile(rf"{OPUS}({_PART})(?:/({_PART}))?", re.ASCII)


def opus_corpus(name: str, source: str, target: str) -> Path:
    """The Moses zip of `opus:CORPUS` or `opus:CORPUS/VERSION`, in the cache."""
    if not (match := _NAME.fullmatch(name)):
        raise InputError(f"name a corpus as {OPUS}EMEA or {OPUS}EMEA/v3", name)
    if not re.fullmatch(r"[a-z]{2,3}-[a-z]{2,3}", pair := "-".join(sorted((source, target)))):
        raise InputError("OPUS needs the codes of both languages, such as de and en", name)
    corpus, version = match[1], match[2] or "latest"
    path = cache_folder() / "opus" / corpus / version / f"{pair}.txt.zip"
    if not path.is_file():
        try:
            with httpx.Client(timeout=TIMEOUT_SECONDS, follow_redirects=True) as client:
                _download(client, _address(client, name, corpus, version, pair), path)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = (str(error) or type(error).__name__).splitlines()[0]
            raise ServiceError(f"{name}: the download failed: {cause}") from error
    return path


def cache_folder() -> Path:
    if folder := os.environ.get("CLIR_CACHE"):
        return Path(folder).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "clir")


def _address(client: httpx.Client, name: str, corpus: str, version: str, pair: str) -> str:
    first, second = pair.split("-")
    wanted = {"corpus": corpus, "source": first, "target": second, "preprocessing": "moses"}
    api = os.environ.get("CLIR_OPUS_API") or API
    reply = client.get(api, params=wanted | {"version": version}).raise_for_status()
    try:
        files = [str(f["url"]) for f in reply.json()["corpora"] if f.items() >= wanted.items()]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ServiceError(f"{name}: the reply of {api} is not a list of corpora") from None
    if not files:
        problem = f"OPUS has no such corpus for {pair}; names and versions are case-sensitive"
        raise InputError(problem, name)
    return files[0]


def _download(client: httpx.Client, url: str, path: Path) -> None:
    log.info("Downloading %s to %s", url, path)
    with client.stream("GET", url) as reply:
        size = reply.raise_for_status().headers.get("Content-Length", "")
        total = f" of {int(size) / 1e6:,.0f}" if size.isdecimal() else ""
        due = time.monotonic() + REPORT_SECONDS
        with write_whole(path, binary=True) as file:
            for chunk in reply.iter_bytes():
                file.write(chunk)
                if time.monotonic() >= due:
                    log.info("Downloaded %s%s MB", f"{file.tell() / 1e6:,.0f}", total)
                    due = time.monotonic() + REPORT_SECONDS
            file.flush()
            # A proxy's login page, or a stream cut short, must not stay in the cache.
            if not zipfile.is_zipfile(file.name):
                raise ServiceError(f"{url}: the reply is not a whole zip file")
