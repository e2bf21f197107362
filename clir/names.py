"""Names that stand where a path may: addresses, and data and models to download."""

import os
import re

DATASET, OPUS, HUB = "irds:", "opus:", "hf:"
_ADDRESS = re.compile(r"(https?://)(?:[^/?#]*@)?([^?#]*)\??([^#]*).*", re.DOTALL | re.IGNORECASE)
_PUBLIC_PARAMETERS = ("sourceLang=", "targetLang=", "systemId=")


def is_name(path: str | os.PathLike[str]) -> bool:
    """Whether this names something published, which is then known by its name alone."""
    return os.fspath(path).startswith((DATASET, OPUS, HUB))


def is_url(path: object) -> bool:
    return bool(_ADDRESS.match(str(path)))


def without_secrets(url: str) -> str:
    """For saving and showing: an address loses its password, and parameters that may be keys."""
    address = _ADDRESS.match(url)
    assert address
    kept = [part for part in address[3].split("&") if part.startswith(_PUBLIC_PARAMETERS)]
    return f"{address[1]}{address[2]}?{'&'.join(kept)}"
