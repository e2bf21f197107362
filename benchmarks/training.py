"""Training German to English, from text to a model that is ready to decode."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import CLIR, ROOT, Bench, Comparison, Result, run_process
from clir.formats.moses import escape
from clir.formats.parallel import read_parallel
from clir.runtime.threads import thread_count
from clir.text.tokenizer import tokenize

SAMPLE = ROOT / "translate/sample.de-en.tsv"
STATED = Result("Moses", 943, 19 * 10**8, 12 * 10**8, "stated baseline, not measured in this run")
# fast_align and atools are a project of their own: copy them beside Moses' programs.
PROGRAMS = (
    "fast_align atools extract score consolidate lexical-reordering-score lmplz build_binary "
    "CreateProbingPT"
)
MOSES_TRAINING = r"""
PATH="$MOSES_HOME/bin:$PATH" scripts="$MOSES_HOME/scripts/training"
"$scripts/clean-corpus-n.perl" text de en clean 1 100
paste clean.de clean.en | sed 's/\t/ ||| /' > pairs
fast_align -i pairs -d -o -v > forward
fast_align -i pairs -d -o -v -r > reverse
mkdir model ready
atools -i forward -j reverse -c grow-diag-final-and > model/aligned.grow-diag-final-and
lmplz -o 5 -S 1G -T . --discount_fallback < text.en > lm.arpa
build_binary lm.arpa ready/lm
"$scripts/train-model.perl" -root-dir . -corpus clean -f de -e en -first-step 4 -last-step 7 \
    -alignment grow-diag-final-and -reordering msd-bidirectional-fe -cores "$CORES"
paste <(gzip -dc model/phrase-table.gz) <(gzip -dc model/reordering-table.*.gz | sed 's/.*||| //') |
    sed 's/\t\(.*\)/ {{LexRO \1}}/' > joined
CreateProbingPT --num-scores 4 --num-lex-scores 6 --log-prob --input-pt joined \
    --output-dir ready/table
"""


def parallel_text(bench: Bench) -> Path:
    return SAMPLE if bench.small else bench.data / "parallel/de"


def train(bench: Bench, parallel: Path) -> Result:
    """Time `clir train` with its kernels compiled. Like Moses, it builds one language model."""
    out = bench.work / "training"
    command = (*CLIR, "train", "--source", "de", "--target", "en", "--out", out, "--parallel")
    run_process(*command, SAMPLE)
    process = run_process(*command, parallel)
    result = process.result(folder=out, note=f"{process.cpu_seconds:.0f} CPU s")
    shutil.rmtree(out)
    return result


def measure(bench: Bench) -> Iterator[Comparison]:
    parallel = parallel_text(bench)
    pairs = sum(1 for _ in read_parallel([parallel], "de", "en"))
    ours = train(bench, parallel)
    yield Comparison(
        f"train on {pairs:,} pairs", ours, [_moses(bench, parallel)], None if bench.small else 5
    )


def _moses(bench: Bench, parallel: Path) -> Result:
    """Moses is handed tokenised text; our time includes tokenising."""
    if not os.environ.get("MOSES_HOME"):
        return STATED
    home = Path(os.environ["MOSES_HOME"]).resolve()
    if missing := [name for name in PROGRAMS.split() if not (home / "bin" / name).exists()]:
        return STATED._replace(note=f"{STATED.note}: MOSES_HOME has no bin/{missing[0]}")
    with TemporaryDirectory(dir=bench.work) as name:
        folder = Path(name)
        for side, language in enumerate(("de", "en")):
            with (folder / f"text.{language}").open("w", encoding="utf-8") as file:
                for pair in read_parallel([parallel], "de", "en"):
                    print(escape(" ".join(tokenize(pair[side]))), file=file)
        cores = str(thread_count())
        env = {"MOSES_HOME": str(home), "CORES": cores, "OMP_NUM_THREADS": cores}
        process = run_process("bash", "-euo", "pipefail", "-c", MOSES_TRAINING, env=env, cwd=folder)
        return process.result("Moses", folder / "ready", f"{process.cpu_seconds:.0f} CPU s")
