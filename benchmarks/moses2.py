"""Moses2 and Moses as peers, decoding a model that we export. MOSES_HOME names their build."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Process, ProcessError, run_process
from clir.formats.moses import escape
from clir.runtime.progress import stage
from clir.translate.outside.moses_export import (
    MODEL_FILE,
    REORDERING_FILE,
    TABLE_FILE,
    export_moses,
    ini_text,
)
from clir.translate.translator import PhraseTranslator

CUBE_PRUNING = ("-search-algorithm", "1", "-cube-pruning-pop-limit", "400", "-threads", "1")
# What turns the exported moses.ini into one for Moses2's binary formats.
_BINARY = {
    r"PhraseDictionaryMemory (.*path=\S+)": r"ProbingPT \1.probing",
    f"path={REORDERING_FILE}": "property-index=0",
    r"\.arpa": ".arpa.bin",
}


class Decoded(NamedTuple):
    seconds: float  # loading excluded
    mean_score: float


class Peer(NamedTuple):
    name: str
    command: tuple[str, ...]
    folder: Path

    def one_word(self, word: str) -> Process:
        return run_process(*self.command, stdin=word + "\n", cwd=self.folder, repeats=2)

    def decode(self, sentences: Sequence[Sequence[str]], n: int = 1) -> Decoded:
        """The clock runs from the answer to an extra first line until the last answer."""
        lines = [escape(" ".join(tokens)) + "\n" for tokens in (sentences[0], *sentences)]
        (self.folder / "input").write_text("".join(lines), "utf-8")
        command = [*self.command, "-input-file", "input", "-output-hypo-score"]
        command += ["-n-best-list", "nbest", str(n), "distinct"] if n > 1 else []
        with subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            answers = [(time.perf_counter(), line) for line in process.stdout or ()]
        if process.returncode or len(answers) != len(lines):
            raise ProcessError(f"{' '.join(command)} failed in {self.folder}")
        scores = [float(line.split()[0]) for _, line in answers[1:]]
        return Decoded(answers[-1][0] - answers[0][0], sum(scores) / len(scores))


def peers(translator: PhraseTranslator, folder: Path) -> list[Peer]:
    """The decoders under MOSES_HOME, with the translator's weights. `folder` keeps the model."""
    if not os.environ.get("MOSES_HOME"):
        return []
    programs = Path(os.environ["MOSES_HOME"]).resolve() / "bin"
    if not folder.exists():
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        export_moses(translator, partial)
        with stage("Binarising for Moses2"):
            _binarise(translator, partial, programs)
        partial.rename(folder)
    text = binary = ini_text(translator)
    for pattern, replacement in _BINARY.items():
        binary = re.sub(pattern, replacement, binary)
    found = []
    for name, ini in (("moses2", binary), ("moses", text)):
        if (programs / name).exists():
            (folder / f"{name}.ini").write_text(ini, "utf-8")
            command = (str(programs / name), "-f", f"{name}.ini", *CUBE_PRUNING)
            found.append(Peer(name.title(), command, folder))
    return found


def _binarise(translator: PhraseTranslator, folder: Path, programs: Path) -> None:
    """Moses2's fastest form: probing hash tables, with reordering scores inside the table."""
    table, joined = folder / TABLE_FILE.format(0), folder / "joined"
    with table.open("rb") as rows, (folder / REORDERING_FILE).open("rb") as orientations:  # noqa: SIM117
        with joined.open("wb") as out:
            out.writelines(_joined(rows, orientations))
    options = ["--num-scores", 4, "--num-lex-scores", 6, "--log-prob", "--input-pt", joined]
    run_process(programs / "CreateProbingPT", *options, "--output-dir", f"{table}.probing")
    joined.unlink()
    for number in range(len(translator.model.language_models)):
        model = folder / MODEL_FILE.format(number)
        run_process(programs / "build_binary", model, f"{model}.bin")


def _joined(rows: Iterable[bytes], orientations: Iterable[bytes]) -> Iterator[bytes]:
    """A trained system has one table, whose lines match the reordering table's one to one.

    Moses2 preloads the source phrases with the highest counts. Tables keep no counts, so a
    phrase's number of options stands in.
    """
    pairs = zip(rows, orientations, strict=True)
    for _, group in groupby(pairs, lambda pair: pair[0].partition(b"|||")[0]):
        options = list(group)
        for row, orientation in options:
            fields = row.rstrip(), len(options), orientation.rpartition(b"|||")[2].strip()
            yield b"%s ||| 0-0 ||| 1 %d 1 |||  ||| {{LexRO %s}}\n" % fields
