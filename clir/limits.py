"""Limits on input, all well above real use. Past one, the input is refused at once."""

from clir.errors import InputError

QUERY_CHARACTERS = 10_000
NBEST = 1_000
LINE_BYTES = 64 * 2**20
DOCUMENT_BYTES = 32 * 2**20
ARCHIVE_EXPANSION = 500  # unpacked bytes for each packed byte
ALWAYS_UNPACKED = 16 * 2**20  # bytes that any file may expand to
NESTING = 1_024  # levels of HTML; the JSON parser has the same limit, and the XML parser 256
GRADE = 10_000


def check_query(text: str) -> None:
    if len(text) > QUERY_CHARACTERS:
        raise InputError(
            f"the query has {len(text):,} characters; the limit is {QUERY_CHARACTERS:,}"
        )


def check_nbest(n: int) -> None:
    if not 1 <= n <= NBEST:
        raise InputError(f"the n-best size must be from 1 to {NBEST:,}, not {n}")


def check_document(size: int, path: str, line: int | None) -> None:
    if size > DOCUMENT_BYTES:
        limit = DOCUMENT_BYTES // 2**20
        raise InputError(f"the document is larger than the limit of {limit} MiB", path, line)
