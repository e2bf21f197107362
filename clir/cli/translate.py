"""`clir translate`, `clir tune` and `clir export`."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from clir.cli.options import Encoding, PluginFiles
from clir.errors import InputError
from clir.limits import check_nbest
from clir.runtime.progress import log, track

commands = typer.Typer()

TranslatorPath = Annotated[
    str, typer.Option("--translator", metavar="DIR", help="A trained system or a moses.ini.")
]
WeightSet = Annotated[
    str | None, typer.Option(metavar="NAME", help="Weights to use: query, sentence or retrieval.")
]
Collection = Annotated[
    str | None,
    typer.Option("--index", metavar="DIR", help="Match unknown words to this index's words."),
]


@commands.command()
def translate(
    path: TranslatorPath,
    file: Annotated[str, typer.Argument(help="A text a line. Default: standard input.")] = "-",
    nbest: Annotated[
        int | None, typer.Option(metavar="N", help="Print Moses n-best lines, N for each input.")
    ] = None,
    distinct: Annotated[
        Literal["terms", "surface"] | None,
        typer.Option(help="Whether the n best differ as bags of stemmed terms, or as strings."),
    ] = None,
    alignment: Annotated[
        bool, typer.Option("--alignment", help="Add phrase alignments to n-best lines.")
    ] = False,
    sentences: Annotated[
        bool, typer.Option("--sentences", help="Running text: split, recase and detokenise.")
    ] = False,
    weights: WeightSet = None,
    recovery: Annotated[bool, typer.Option(help="Translate unknown and rare words.")] = True,
    index: Collection = None,
    glossary: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Term pairs that must be used.")
    ] = None,
    memory: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A translation memory: TMX or TSV.")
    ] = None,
    synonyms: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A thesaurus of the target language.")
    ] = None,
    beam: Annotated[
        int | None, typer.Option(min=1, max=10_000, help="Hypotheses scored for each source word.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: standard output.")
    ] = None,
    encoding: Encoding = "utf-8",
    plugins: PluginFiles = None,
) -> None:
    """Translate each line of a file."""
    from clir.formats.lines import read_lines
    from clir.plugins import Plugins
    from clir.runtime.files import refuse_overwriting, write_whole
    from clir.translate.adapt.terminology import terminology_arrays, with_terminology
    from clir.translate.names import Options, parse_translator
    from clir.translate.open import open_decoder
    from clir.translate.stream import translate_lines
    from clir.translation import QUERY, SENTENCE, Translator

    if nbest is not None:
        check_nbest(nbest)
    elif alignment:
        raise InputError("--alignment is a field of n-best lines; add --nbest 1")
    if out == Path("-"):
        out = None
    elif out:
        refuse_overwriting(out, [file, path, *(glossary or ()), *(memory or ()), *(synonyms or ())])
    weights = weights or (SENTENCE if sentences else QUERY)
    lines, sources = read_lines(file, encoding), None
    name, collection = parse_translator(path), _collection(index)
    translator: Translator
    if distinct or beam or glossary or memory or synonyms:
        if not name.decodes:
            raise InputError(
                "the decoder's options need a trained system or a moses.ini", str(name)
            )
        decoder = open_decoder(path, weights=weights, collection=collection, recovery=recovery)
        terminology = terminology_arrays(
            decoder.source_language,
            decoder.target_language,
            glossary=glossary or (),
            memory=memory or (),
            synonyms=synonyms or (),
            encoding=encoding,
        )
        translator = replace(
            with_terminology(decoder, terminology),
            distinct=distinct or decoder.distinct,
            beam=beam or decoder.beam,
        )
    else:
        if name.needs_sources:
            sources = [line for _, line in lines]
            lines = enumerate(sources, 1)
        translator = name.open(
            Options(weights, sources, collection, recovery, Plugins(plugins or ()))
        )
    answers = translate_lines(
        translator,
        lines,
        "<stdin>" if file == "-" else file,
        nbest=nbest,
        alignment=alignment,
        sentences=sentences,
    )
    with write_whole(out, binary=True) if out else nullcontext(sys.stdout.buffer) as sink:
        for text in answers if sink.isatty() else track(answers, "Lines translated"):
            sink.write(text.encode())
            sink.flush()


@commands.command()
def tune(
    path: TranslatorPath,
    pairs: Annotated[Path, typer.Argument(help="Source texts and their reference translations.")],
    metric: Annotated[Literal["per", "bleu", "cder"], typer.Option(help="The objective.")] = "per",
    weights: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Save as this set. Default: query; sentence for bleu."),
    ] = None,
    reverse: Annotated[
        bool, typer.Option("--reverse", help="The pairs have the target language first.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the bootstrap samples.")] = 0,
    index: Collection = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save a copy, and leave the system as it is.")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Tune a translator's weights by MERT and print them. A trained system also stores them."""
    from clir.evaluate.translation import OBJECTIVES
    from clir.formats.moses_ini import weight_lines
    from clir.formats.parallel import read_references
    from clir.translate import mert
    from clir.translate.open import open_decoder
    from clir.translate.system import save_weights
    from clir.translation import QUERY, SENTENCE

    name = weights or (SENTENCE if metric == "bleu" else QUERY)
    kind = SENTENCE if name == SENTENCE else QUERY
    translator = open_decoder(path, weights=kind, collection=_collection(index))
    if translator.system:
        # Starting from the untuned weights makes a second run repeat the first.
        translator = replace(translator, given_weights={})
    elif out:
        raise InputError("--out copies a trained system; a moses.ini's weights are printed", path)
    languages = translator.source_language, translator.target_language
    texts = read_references(pairs, *languages, encoding, reverse=reverse)
    objective = OBJECTIVES[metric]([references for _, references in texts])
    tuned = mert.tune(translator, [source for source, _ in texts], objective, seed)
    if translator.system:
        save_weights(path, name, tuned, out)
        log.info("Saved the %s weights in %s", name, out or path)
        if (recipe := Path(f"{Path(out or path)}.toml")).is_file():
            log.warning("%s no longer builds it; name the folder in other recipes", recipe)
    print(*weight_lines(tuned), sep="\n")


@commands.command()
def export(
    path: TranslatorPath,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")],
    weights: WeightSet = None,
) -> None:
    """Write a translator as a moses.ini with text tables and ARPA models."""
    from clir.translate.open import open_decoder
    from clir.translate.outside.moses_export import export_moses
    from clir.translation import QUERY

    log.info("Wrote %s", export_moses(open_decoder(path, weights=weights or QUERY), out))


def _collection(index: str | None) -> Callable[[], Any] | None:
    if index is None:
        return None
    from clir.index.open import open_retriever

    return open_retriever(index).words
