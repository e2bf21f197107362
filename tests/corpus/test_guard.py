"""The private-address guard. Every server here is on loopback, and started by the test."""

import socket

import pytest

from clir.corpus import addresses
from clir.corpus.addresses import Guard, Refused, canonical, is_public
from clir.corpus.crawl import Settings, crawl
from clir.errors import InputError

QUICK = Settings(delay=0)


def links(*urls):
    return "".join(f'<a href="{url}">more</a>' for url in urls)


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 127.9.9.9 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 192.0.0.8
    224.0.0.1 255.255.255.255 ::1 :: fe80::1%eth0 fd00::1 fec0::1 ff0e::1 ::ffff:127.0.0.1
    ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::1 2001::1""".split(),  # noqa: SIM905
)
def test_private_addresses(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["11.0.0.1", "172.32.0.1", "2a00::1", "64:ff9b::11.0.0.1"])
def test_public_addresses(address):
    assert is_public(address)


def test_a_public_seed_opens_no_private_address(monkeypatch):
    answers = ["11.0.0.1", "127.0.0.1"]
    monkeypatch.setattr(addresses, "_resolve", lambda host, port: answers)
    guard = Guard(["http://site.test/"])
    assert guard.addresses("site.test", 80) == ["11.0.0.1"]
    answers.pop(0)
    with pytest.raises(Refused):
        guard.addresses("site.test", 80)


def test_one_spelling_for_each_page():
    base = "http://site.test/a/b"
    assert canonical("HTTP://Site.test:80/a/../é?utm_source=x&p=1#top") == (
        "http://site.test/%C3%A9?p=1"
    )
    assert canonical(" ../c d ", base) == "http://site.test/c%20d"
    for link in (
        "file:///notes",
        "mailto:a@site.test",
        "//me:word@site.test/",
        "http://[",
        "//a:0",
    ):
        assert canonical(link, base) is None


@pytest.mark.parametrize("host", ["127.0.0.1", "127.0.0.2"])
@pytest.mark.parametrize("way", ["link", "redirect", "base", "hreflang"])
def test_a_server_that_was_not_seeded_gets_no_connection(serve, names, tmp_path, host, way):
    other = serve({"/": "inside"}, host)
    names["inside.test"] = [host]
    spellings = [host, "inside.test", f"[::ffff:{host}]", int.from_bytes(socket.inet_aton(host))]
    del spellings[2 if way != "link" else 4 :]
    urls = [f"http://{name}:{other.port}/" for name in spellings]
    pages = {
        "link": links,
        "redirect": lambda url: (302, {"Location": url}, ""),
        "base": lambda url: f'<base href="{url}">{links("x")}',
        "hreflang": lambda url: f'<link rel="alternate" hreflang="fr" href="{url}">',
    }
    site = {f"/{n}": pages[way](url) for n, url in enumerate(urls)}
    server = serve({"/": links(*site), **site})
    counts = crawl([server.url], tmp_path, QUICK)
    assert counts["private address"] == len(urls)
    assert other.connections == 0
    crawl([server.url, other.url], tmp_path, QUICK)
    assert "/" in other.paths


def test_robots_txt_cannot_redirect_inside(serve, tmp_path):
    other = serve({}, "127.0.0.2")
    server = serve({"/robots.txt": (301, {"Location": f"{other.url}/robots.txt"}, ""), "/": "a"})
    with pytest.raises(InputError, match="private address"):
        crawl([server.url], tmp_path, QUICK)
    assert (other.connections, server.paths) == (0, ["/robots.txt"])


@pytest.mark.parametrize("honest_answers", [1, 2, 3, 4])
def test_a_name_that_changes_its_address(serve, names, tmp_path, honest_answers):
    server = serve({"/": links("/a"), "/a": links("/b"), "/b": "b"})
    answers = ["127.0.0.1"] * honest_answers
    names["site.test"] = lambda: [answers.pop() if answers else "127.0.0.2"]
    with socket.socket() as other:
        other.bind(("127.0.0.2", server.port))
        other.listen()
        other.setblocking(False)
        try:
            outcome = crawl([f"http://site.test:{server.port}/"], tmp_path, QUICK)
        except InputError as error:
            outcome = str(error)
        assert "private address" in outcome
        with pytest.raises(BlockingIOError):
            other.accept()
    # One look-up for the seed, then one for each request.
    assert [h["Host"] for *_, h in server.requests] == [f"site.test:{server.port}"] * (
        honest_answers - 1
    )
