"""`clir serve`."""

from typing import Annotated

import typer

from clir.cli.search_options import IndexOption, SearchSettings, with_search_options

commands = typer.Typer()


# The extra arguments are the translators after the first, as in `--translator translate/*-en`.
@commands.command(context_settings={"allow_extra_args": True})
@with_search_options
def serve(
    context: typer.Context,
    index: IndexOption,
    translator: Annotated[
        list[str] | None,
        typer.Option(
            metavar="DIR...",
            help="Translators in either direction: folders, MTMonkey URLs, or de=moses.ini.",
        ),
    ] = None,
    *,
    settings: SearchSettings,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, help="Processes. Default: one a core, up to 4.")
    ] = None,
    queue: Annotated[
        int, typer.Option(min=0, help="Requests that may wait in a worker; more are refused.")
    ] = 32,
    cors: Annotated[
        list[str] | None, typer.Option(metavar="ORIGIN", help="Let this site's pages call us.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A domain name that callers use.")
    ] = None,
    log_queries: Annotated[
        bool, typer.Option("--log-queries", help="Log each request's URL, query text included.")
    ] = False,
) -> None:
    """Serve search, translation and a page over HTTP. Set CLIR_API_KEY to require a key."""
    if (more := context.args) and not translator:
        raise typer.BadParameter(f"unexpected argument {more[0]!r}; is --translator missing?")
    from clir.runtime.threads import thread_count
    from clir.server.run import serve
    from clir.server.settings import Settings

    serve(
        Settings(
            index=index,
            translators=(*(translator or ()), *more),
            search=settings,
            host=host,
            port=port,
            workers=workers or min(4, thread_count()),
            queue=queue,
            cors=tuple(cors or ()),
            allowed_hosts=tuple(allow_host or ()),
            log_queries=log_queries,
        )
    )
