"""A Moses phrase-based system, with text tables and ARPA models, as a translator."""

from functools import partial
from pathlib import Path

from clir.errors import InputError
from clir.formats.moses import unescape
from clir.formats.moses_ini import FeatureLine, MosesIni, read_ini
from clir.runtime.files import StrPath
from clir.text.operators import OPERATORS
from clir.text.tokenizer import tokenize
from clir.translate.arrays import read_only
from clir.translate.decode.features import BUILT_IN, FIRST_MODEL, MODEL, TABLE, Feature
from clir.translate.decode.gather import UNLIMITED
from clir.translate.decode.model import TABLE_LIMIT, DecoderModel
from clir.translate.decode.offers import LONGEST_JUMP
from clir.translate.decode.options import MOST_SCORES
from clir.translate.decode.term_keys import term_keys
from clir.translate.lm.arpa import read_model
from clir.translate.table import PhraseTable
from clir.translate.table_text import read_table
from clir.translate.translator import PhraseTranslator
from clir.translate.vocabulary import Vocabulary, WordIds

REORDERING = "LexicalReordering"
_MODEL_KINDS = {MODEL, "SRILM", "IRSTLM", "LanguageModel"}
_KENLM_MAGIC = b"mmap lm "
_REORDERING_TYPE = {"msd", "bidirectional", "fe"}
_REORDERING_DEFAULTS = {"wbe", "phrase", "allff"}
# Sections that would change the translations if they were switched on.
_UNSUPPORTED = (
    "input-factors",
    "inputtype",
    "decoding-graph-backoff",
    "drop-unknown",
    "monotone-at-punctuation",
    "early-distortion-cost",
)


def load_moses(path: StrPath, *, typed: bool = False) -> PhraseTranslator:
    """The input is taken as tokenised, cased and escaped as for Moses, unless it is `typed`."""
    ini = read_ini(path)
    _check_sections(ini)
    for line in ini.features:
        _check_feature(ini, line)
    ini.files()  # a missing file is reported before the long reading starts
    table_lines = [line for line in ini.features if line.kind == TABLE]
    model_lines = [line for line in ini.features if line.kind in _MODEL_KINDS]
    if not table_lines or not model_lines:
        raise InputError(f"needs a {TABLE} table and a language model", path)
    reordering = next((ini.file_of(f) for f in ini.features if f.kind == REORDERING), None)
    source, target = WordIds(), WordIds()
    tables = tuple(read_table(ini.file_of(f), source, target, reordering) for f in table_lines)
    models = tuple(read_model(ini.file_of(line), target) for line in model_lines)
    features = _features(ini, tables, len(models))
    limit = _number(ini, *ini.sections.get("distortion-limit", [(0, "-1")])[0])
    model = DecoderModel(
        source.freeze(),
        target.freeze(),
        tables,
        tuple(_table_limit(ini, line) for line in table_lines),
        models,
        features,
        term_keys=read_only(term_keys(target.words(), "")),
        distortion_limit=limit if 0 <= limit < LONGEST_JUMP else LONGEST_JUMP,
    )
    split = partial(_split_typed, model.source) if typed else _split
    return PhraseTranslator(model, ini.weights, tokenize=split)


def _split(text: str) -> list[str]:
    """Whatever looks like an operator here is an ordinary word of a text in capitals."""
    return [word.lower() if word in OPERATORS else word for word in unescape(text).split()]


def _split_typed(known: Vocabulary, text: str) -> list[str]:
    """A word that the tables lack as it stands, such as `Krebs?`, goes through our tokeniser."""
    return [
        token for word in _split(text) for token in ([word] if word in known else tokenize(word))
    ]


def _features(ini: MosesIni, tables: tuple[PhraseTable, ...], models: int) -> tuple[Feature, ...]:
    sizes = (table.scores.shape[1] for table in tables)
    model_column, table_column = FIRST_MODEL, FIRST_MODEL + models
    features = []
    for line in ini.features:
        if line.kind == TABLE:
            feature = Feature(line.name, TABLE, table_column, next(sizes))
            table_column += feature.size
        elif line.kind in _MODEL_KINDS:
            feature = Feature(line.name, MODEL, model_column)
            model_column += 1
        else:
            feature = BUILT_IN[line.kind]._replace(name=line.name)
        if feature.size > MOST_SCORES:
            raise InputError(f"a table may have {MOST_SCORES} scores at most", ini.path, line.line)
        given = len(ini.weights.get(line.name, ()))
        if given != feature.size and (given or line.kind != "UnknownWordPenalty"):
            problem = f"{line.name} has {feature.size} value(s), but {given} weight(s)"
            raise InputError(problem, ini.path, line.line)
        features.append(feature)
    return tuple(features)


def _check_sections(ini: MosesIni) -> None:
    for section in _UNSUPPORTED:
        for number, value in ini.sections.get(section, ()):
            if value not in ("0", "false"):
                raise InputError(f"[{section}] {value} is not supported", ini.path, number)
    paths = set()
    for number, line in ini.sections.get("mapping", ()):
        *path, step, _ = ["0", *line.split()]
        if step != "T" or (name := "".join(path[-1:])) in paths:
            problem = "each table needs a decoding path of its own, as in '0 T 0' and '1 T 1'"
            raise InputError(problem, ini.path, number)
        paths.add(name)


def _check_feature(ini: MosesIni, line: FeatureLine) -> None:
    settings = line.settings
    problem = ""
    if line.kind not in {TABLE, *_MODEL_KINDS, *BUILT_IN}:
        problem = f"{line.kind} is not supported; use text tables ({TABLE}) and ARPA models"
    elif any(value != "0" for key, value in settings.items() if key.endswith("factor")):
        problem = "factored models are not supported"
    elif line.kind in _MODEL_KINDS and _is_binary(ini.file_of(line)):
        problem = "the language model is in KenLM's binary format; name its ARPA file"
    elif line.kind in BUILT_IN and line != next(f for f in ini.features if f.kind == line.kind):
        problem = f"only one {line.kind} feature is supported"
    elif line.kind == REORDERING and (
        set(settings.get("type", "").split("-")) - _REORDERING_DEFAULTS != _REORDERING_TYPE
    ):
        problem = "the only reordering type that is supported is msd-bidirectional-fe"
    if problem:
        raise InputError(problem, ini.path, line.line)


def _is_binary(model: Path) -> bool:
    with model.open("rb") as file:
        return file.read(len(_KENLM_MAGIC)) == _KENLM_MAGIC


def _table_limit(ini: MosesIni, line: FeatureLine) -> int:
    limit = _number(ini, line.line, line.settings.get("table-limit", str(TABLE_LIMIT)))
    return limit if 0 < limit < UNLIMITED else UNLIMITED


def _number(ini: MosesIni, line: int, text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise InputError(f"expected a whole number, not {text!r}", ini.path, line) from None
