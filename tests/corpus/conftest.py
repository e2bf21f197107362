import socket
from contextlib import ExitStack
from pathlib import Path

import pytest

from clir.formats.parallel import read_parallel
from tests.corpus.server import serving


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """The only names that resolve, each to a function or a list of addresses. No DNS is asked."""
    known, real = {}, socket.getaddrinfo

    def resolve(host, port, *arguments, **options):
        found = known.get(host, [host])
        options["flags"] = socket.AI_NUMERICHOST
        addresses = found() if callable(found) else found
        answers = [answer for a in addresses for answer in real(a, port, *arguments, **options)]
        assert all(answer[4][0].startswith(("127.", "::1", "::ffff:127.")) for answer in answers), (
            host
        )
        return answers

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return known


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(serving(*arguments, **options))


@pytest.fixture(scope="session")
def sample():
    """The sample's French and English sentences."""
    pairs = read_parallel(Path(__file__).parents[2] / "translate/sample.fr-en.tsv", "fr", "en")
    return [pair for pair in pairs if len(pair[0].split()) > 4]
