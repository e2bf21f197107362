"""Loading Hugging Face models, by name or folder. No model's own code is ever run."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from clir.errors import InputError, import_extra

EXTRA = "neural"
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")


@contextmanager
def loading(name: str) -> Iterator[Any]:
    """Gives torch, ready for inference, and turns a failure to load into one line."""
    if not Path(name).is_dir() and not _HUB_NAME.fullmatch(name):
        raise InputError("is neither a folder nor the name of a model", name)
    torch = import_extra("torch", EXTRA)
    import_extra("transformers", EXTRA).logging.disable_progress_bar()
    # Work is spread over threads by topic or batch, so sums never depend on the thread count.
    torch.set_num_threads(1)
    try:
        yield torch
    except InputError:
        raise
    except Exception as error:  # the hub, the tokenizers and safetensors each have their own
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise InputError(f"cannot load this model: {cause}", name) from error


def fastest_type(torch: Any) -> Any:
    """bfloat16 more than doubles the speed of a processor that has it, and slows any other."""
    if torch.cuda.is_available():
        return torch.float32
    able = torch.cpu.get_capabilities()
    return torch.bfloat16 if able.get("avx512_bf16") or able.get("amx_bf16") else torch.float32


def model_files(name: str | None) -> list[Path]:
    """What to fingerprint: a model's folder. One from the hub is known by its name."""
    return [Path(name)] if name and Path(name).is_dir() else []
