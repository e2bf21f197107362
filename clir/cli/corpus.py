"""`clir corpus`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clir.cli.options import Encoding
from clir.errors import InputError, import_extra
from clir.runtime.progress import log

if TYPE_CHECKING:
    from clir.corpus.affinity import WordLinks

commands = typer.Typer()
corpus = typer.Typer(help="Build training data from the web.", no_args_is_help=True)
commands.add_typer(corpus, name="corpus")

Source = Annotated[str, typer.Option(metavar="CODE", help="First language, such as fr.")]
Target = Annotated[str, typer.Option(metavar="CODE", help="Second language, such as en.")]
Translator = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A trained system whose lexicon helps.")
]


@corpus.command()
def crawl(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, or a crawl to continue.")],
    seeds: Annotated[list[str] | None, typer.Argument(help="Addresses to start from.")] = None,
    terms: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The domain: term TAB weight.")
    ] = None,
    seed_file: Annotated[
        Path | None, typer.Option("--seeds", metavar="FILE", help="More seeds, one a line.")
    ] = None,
    warc: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Read pages from a web archive.")
    ] = None,
    languages: Annotated[
        str, typer.Option(metavar="CODES", help="Languages to keep, such as fr,en. Default: all.")
    ] = "",
    threshold: Annotated[
        float, typer.Option(help="Terms in 100 words that make a page in-domain.")
    ] = 1.0,
    pages: Annotated[int, typer.Option(min=1, help="Pages to fetch, over all runs.")] = 1_000,
    depth: Annotated[int, typer.Option(min=0, help="Most links from a seed.")] = 20,
    delay: Annotated[
        float, typer.Option(min=0, max=3600, help="Seconds between requests to a host.")
    ] = 1.0,
    page_bytes: Annotated[int, typer.Option(help="Largest page, unpacked.")] = 2 * 2**20,
    redirects: Annotated[int, typer.Option(min=0, help="Most redirects in a row.")] = 5,
    same_host: Annotated[
        bool, typer.Option("--same-host", help="Stay on the seeds' hosts.")
    ] = False,
    breadth_first: Annotated[
        bool, typer.Option("--breadth-first", help="Follow links in the order found.")
    ] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Gather in-domain pages, and write their paragraphs by language."""
    crawling = import_extra("clir.corpus.crawl", "corpus")
    from clir.corpus.domain import read_terms
    from clir.formats.lines import read_lines

    listed = [line.strip() for _, line in read_lines(seed_file, encoding)] if seed_file else []
    settings = crawling.Settings(
        terms=read_terms(terms, encoding) if terms else {},
        languages=languages.replace(",", " ").split(),
        threshold=threshold,
        pages=pages,
        depth=depth,
        delay=delay,
        page_bytes=page_bytes,
        redirects=redirects,
        same_host=same_host,
        breadth_first=breadth_first,
    )
    seeds = [*(seeds or ()), *(line for line in listed if line and not line.startswith("#"))]
    counts = crawling.crawl(seeds, out, settings, warc or ())
    kept = counts.pop("kept", 0)
    log.info("%s", ", ".join(f"{outcome}: {count:,}" for outcome, count in counts.most_common()))
    (log.info if kept else log.warning)("Wrote %s: %s pages", out, f"{kept:,}")


@corpus.command()
def pair(
    crawl: Annotated[Path, typer.Argument(help="The folder of a crawl.")],
    source: Source,
    target: Target,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder for the pairs' sentences.")
    ] = None,
    translator: Translator = None,
    threshold: Annotated[float, typer.Option(help="Lowest score of a pair.")] = 0.4,
) -> None:
    """Find pages that translate each other. Prints: address TAB address TAB score."""
    from clir.corpus.page import read_pages
    from clir.corpus.pair import check_new_folder, pair_pages, write_pairs

    if out:
        check_new_folder(out)
    links = _links(translator, source, target)
    pairs = pair_pages(read_pages(crawl), source, target, links, threshold)
    if not pairs:
        raise InputError("no two of its pages translate each other", crawl)
    if out:
        write_pairs(pairs, out)
    log.info("%s pairs of pages", f"{len(pairs):,}")
    _print((pair.source.id, pair.target.id, f"{pair.score:.3f}") for pair in pairs)


@corpus.command()
def align(
    source: Annotated[Path, typer.Argument(help="A sentence a line; or a folder of such files.")],
    target: Annotated[Path, typer.Argument(help="The translation; or files of the same names.")],
    translator: Translator = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Align the sentences of a text and its translation. Prints: source TAB target."""
    from clir.corpus.align import align_sentences, read_sides

    _print(align_sentences(*read_sides(source, target, encoding), _links(translator)))


@corpus.command()
def clean(
    parallel: Annotated[list[Path], typer.Argument(help="Parallel text or translation memories.")],
    source: Source,
    target: Target,
    translator: Translator = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="RULE", help="A rule to leave out.")
    ] = None,
    ratio: Annotated[float, typer.Option(min=1, help="Highest ratio of lengths.")] = 2.5,
    lowest_score: Annotated[float, typer.Option(help="Lowest alignment score.")] = -3.0,
    removed: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file for the removed pairs.")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Filter parallel text. Prints the pairs that stay, and reports what each rule removed."""
    from clir.corpus.clean import clean_pairs
    from clir.formats.parallel import read_parallel
    from clir.runtime.files import is_stream, write_whole

    if removed and removed.exists() and not is_stream(removed):
        raise InputError("exists already; name a new file", removed)
    cleaned = clean_pairs(
        read_parallel(parallel, source, target, encoding),
        source,
        target,
        _links(translator, source, target),
        skip=[rule for rules in skip or () for rule in rules.split(",")],
        ratio=ratio,
        lowest_score=lowest_score,
    )
    if removed:
        with write_whole(removed) as file:
            file.writelines(f"{s}\t{t}\t{r.rule}\n" for r in cleaned.removals for s, t in r.pairs)
    typer.echo(cleaned.report(), err=True, nl=False)
    _print(cleaned.pairs)


def _links(translator: Path | None, *languages: str) -> "WordLinks | None":
    if translator is None:
        return None
    from clir.experiment.word_links import word_links

    return word_links(translator, *languages)


def _print(rows: Iterable[Iterable[str]]) -> None:
    sys.stdout.buffer.writelines(("\t".join(row) + "\n").encode() for row in rows)
