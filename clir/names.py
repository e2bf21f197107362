"""Names that stand where a path may: of data and models to download, and of pooled translators."""

import os
import re
from typing import NamedTuple

DATASET, OPUS, HUB = "irds:", "opus:", "hf:"
POOL = " + "
_LANGUAGES = re.compile(r":([a-z]{2,3})-([a-z]{2,3})$")
_ADDRESS = re.compile(r"(https?://)(?:[^/?#]*@)?([^?#]*)\??([^#]*).*", re.DOTALL | re.IGNORECASE)
_PUBLIC_PARAMETERS = ("sourceLang=", "targetLang=", "systemId=")


def is_name(path: str | os.PathLike[str]) -> bool:
    """Whether this names something published, which is then known by its name alone."""
    return os.fspath(path).startswith((DATASET, OPUS, HUB))


def pool_members(translator: str | os.PathLike[str]) -> list[str]:
    """The translators of `A + B`, or nothing if this is one translator."""
    text = os.fspath(translator)
    if POOL not in text or os.path.exists(text):  # noqa: PTH110 (Path fails on overlong names)
        return []
    return [member.strip() for member in text.split(POOL)]


def is_remote(translator: str | os.PathLike[str]) -> bool:
    """Whether this is an address, or a pool that holds one."""
    return any(map(is_url, pool_members(translator) or [os.fspath(translator)]))


def without_secrets(translator: str | os.PathLike[str]) -> str:
    """For saving and showing: an address loses its password, and parameters that may be keys."""
    if members := pool_members(translator):
        return POOL.join(map(without_secrets, members))
    if not (address := _ADDRESS.match(text := os.fspath(translator))):
        return text
    kept = [part for part in address[3].split("&") if part.startswith(_PUBLIC_PARAMETERS)]
    return f"{address[1]}{address[2]}?{'&'.join(kept)}"


class HubModel(NamedTuple):
    """`hf:MODEL`, or `hf:MODEL:de-en`. The model is a name on the hub or a folder."""

    model: str
    source: str = ""
    target: str = ""

    def __str__(self) -> str:
        return HUB + self.model + (f":{self.source}-{self.target}" if self.source else "")


def hub_model(translator: str | os.PathLike[str]) -> HubModel | None:
    """The Hugging Face model that this names, if any. Its folder needs no `hf:`."""
    text = os.fspath(translator)
    if not text.startswith(HUB):
        return HubModel(text) if os.path.isfile(f"{text}/config.json") else None  # noqa: PTH113
    if languages := _LANGUAGES.search(text, len(HUB)):
        return HubModel(text[len(HUB) : languages.start()], *languages.groups())
    return HubModel(text.removeprefix(HUB))


def is_url(path: object) -> bool:
    return bool(_ADDRESS.match(str(path)))
