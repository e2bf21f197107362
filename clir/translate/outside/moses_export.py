"""A translator written out as a Moses system: moses.ini, text tables and ARPA models."""

import heapq
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path

from clir.errors import InputError
from clir.formats.moses_ini import weight_lines
from clir.runtime.files import StrPath
from clir.runtime.progress import stage
from clir.translate.decode.features import MODEL, TABLE, named_weights
from clir.translate.decode.gather import UNLIMITED
from clir.translate.decode.model import DecoderModel
from clir.translate.lm.arpa import write_model
from clir.translate.system import STEMMED
from clir.translate.table_text import write_table
from clir.translate.translator import PhraseTranslator

TABLE_FILE, MODEL_FILE, REORDERING_FILE = "phrase-table.{}", "lm.{}.arpa", "reordering-table"
_FACTORS = "input-factor=0 output-factor=0"


def export_moses(translator: PhraseTranslator, out: StrPath) -> Path:
    """Write a new folder, whole or not at all, and return its moses.ini.

    Moses has nothing like the recovery of unknown words or option providers; they are left out.
    """
    if translator.system and translator.system.facts.get(STEMMED):
        raise InputError("a system trained on stems cannot be exported: Moses does not stem")
    out = Path(out).resolve()
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError("exists already; name a new or empty folder", out)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", f".{out.name}.", out.parent) as staging:
        folder = Path(staging, out.name)
        folder.mkdir()
        _write_models(translator.model, folder)
        (folder / "moses.ini").write_text(ini_text(translator), "utf-8")
        folder.replace(out)
    return out / "moses.ini"


def ini_text(translator: PhraseTranslator) -> str:
    return "\n".join(_ini_lines(translator)) + "\n"


def _write_models(model: DecoderModel, folder: Path) -> None:
    parts = [folder / f"{REORDERING_FILE}.{number}" for number in range(len(model.tables))]
    for number, (table, part) in enumerate(zip(model.tables, parts, strict=True)):
        with stage(f"Writing phrase table {number}"):
            write_table(table, model.source, model.target, folder / TABLE_FILE.format(number), part)
    if len(parts) > 1:
        _merge(parts, folder / REORDERING_FILE)
    else:
        parts[0].replace(folder / REORDERING_FILE)
    words = model.target.words()
    for number, language_model in enumerate(model.language_models):
        with stage(f"Writing language model {number}"):
            write_model(folder / MODEL_FILE.format(number), language_model, words)


def _merge(parts: list[Path], out: Path) -> None:
    """Join sorted reordering tables. As in the decoder, a pair's first table decides."""

    def source(line: bytes) -> bytes:
        return line[: line.index(b"|||") + 1]

    with ExitStack() as stack, out.open("wb") as file:
        files = [stack.enter_context(part.open("rb")) for part in parts]
        for _, lines in groupby(heapq.merge(*files, key=source), source):
            pairs: dict[bytes, bytes] = {}
            for line in lines:
                pairs.setdefault(line.rpartition(b"|||")[0], line)
            file.writelines(pairs.values())
    for part in parts:
        part.unlink()


def _ini_lines(translator: PhraseTranslator) -> Iterator[str]:
    model = translator.model
    yield "# Paths are relative: run Moses in this folder, on tokenised and escaped text."
    yield "\n[input-factors]\n0\n\n[mapping]"
    yield from (f"{number} T {number}" for number in range(len(model.tables)))
    yield f"\n[distortion-limit]\n{model.distortion_limit}\n\n[feature]"
    tables, language_models = enumerate(model.table_limits), enumerate(model.language_models)
    for name, kind, _, size in model.features:
        settings = ""
        if kind == TABLE:
            number, limit = next(tables)
            settings = f"num-features={size} {_FACTORS} table-limit={limit % UNLIMITED}"
            settings += f" path={TABLE_FILE.format(number)}"
        elif kind == MODEL:
            number, language_model = next(language_models)
            settings = f"factor=0 order={language_model.order} path={MODEL_FILE.format(number)}"
        elif kind == "LexicalReordering":
            settings = f"num-features={size} {_FACTORS} type=wbe-msd-bidirectional-fe-allff"
            settings += f" path={REORDERING_FILE}"
        yield f"{kind} name={name} {settings}".rstrip()
    yield ""
    yield from weight_lines(named_weights(model.features, translator.vector))
