import gzip
import io
import shutil
import ssl
import subprocess
import sys
import threading
import time
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from clir.corpus import download
from clir.corpus.crawl import Settings, crawl
from clir.corpus.domain import Domain, read_terms
from clir.corpus.extract import extract
from clir.corpus.page import read_pages
from clir.errors import InputError
from clir.formats.documents import read_documents

QUICK = Settings(delay=0)
FRENCH = (
    "Le diabète est une maladie chronique qui survient lorsque le pancréas ne produit pas assez "
    "d'insuline, ou que le corps ne parvient pas à utiliser celle dont il dispose."
)
ENGLISH = (
    "People with diabetes should have their eyes and feet examined every year, because the "
    "disease damages small blood vessels long before it causes any symptoms."
)
SPORT = (
    "The home team scored twice in the second half and now leads the league by three points, "
    "with only four matches left to play before the end of the season."
)


def article(*paragraphs, links=(), head=""):
    menu = "".join(f'<a href="{link}">Menu</a>' for link in links)
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"<head>{head}</head><nav>{menu}</nav><article>{text}</article><footer>Imprint</footer>"


def output(folder):
    return {file.name: file.read_bytes() for file in folder.glob("[!.]*")}


def test_paragraphs_by_language_without_menus_copies_or_other_topics(serve, tmp_path):
    pages = {
        "/fr": (
            200,
            {"Content-Type": "text/html; charset=latin-1"},
            article(FRENCH).encode("latin-1"),
        ),
        "/en": article(ENGLISH.replace("eyes", "<b>eyes</b>")),
        "/print": article(f"{ENGLISH} Print"),
        "/mixed": article(FRENCH, FRENCH.upper(), ENGLISH.replace("People", "Adults")),
        "/sport": article(SPORT),
        "/hidden": article(f"{SPORT} Diabetes.", head='<meta name="ROBOTS" content="noindex">'),
    }
    server = serve({"/": article(links=pages), **pages})
    counts = crawl([server.url], tmp_path, replace(QUICK, terms={"diabetes": 1, "diabète": 1}))
    assert (tmp_path / "fr.txt").read_text(encoding="utf-8") == f"{FRENCH}\n"
    assert (tmp_path / "en.txt").read_text(encoding="utf-8") == f"{ENGLISH}\n"
    assert {p.id: p.copies for p in read_pages(tmp_path)}[f"{server.url}/en"] == [
        f"{server.url}/print"
    ]
    assert len(list(read_documents([tmp_path / "pages.jsonl"]))) == counts["kept"] == 3


def test_the_best_link_goes_first(serve, tmp_path):
    front = "".join(f'<p><a href="/{n}">Match report</a></p>' for n in range(20))
    server = serve({"/": f'{front}<a href="/best">Heart attacks</a>', "/best": "a", "/0": "b"})
    settings = replace(QUICK, terms={"heart attack": 1}, pages=2)
    crawl([server.url], tmp_path / "focused", settings)
    crawl([server.url], tmp_path / "wide", replace(settings, breadth_first=True))
    assert server.paths == ["/robots.txt", "/", "/best", "/robots.txt", "/", "/0"]


def test_robots_rules_and_delays(serve, tmp_path):
    robots = "User-agent: *\nDisallow: /\n\nUser-agent: clir\nDisallow: /no*e\nCrawl-delay: 0.2\n"
    server = serve(
        {
            "/robots.txt": (301, {"Location": "/rules"}, ""),
            "/rules": (200, {"Content-Type": "text/plain"}, f"\ufeff{robots}"),
            "/": article(links=["/nope", "/moved", "/a"]) + '<a rel="nofollow" href="/b">b</a>',
            "/moved": (302, {"Location": "/nowhere"}, ""),
            "/a": (200, {"X-Robots-Tag": "nofollow"}, article(links=["/c"])),
        }
    )
    counts = crawl([server.url], tmp_path, replace(QUICK, delay=0.1))
    assert sorted(server.paths) == ["/", "/a", "/moved", "/robots.txt", "/rules"]
    assert counts["barred by robots.txt"] == 2
    gaps = [b[1] - a[1] for a, b in pairwise(server.requests)]
    assert gaps[0] >= 0.1 and min(gaps[1:]) >= 0.2


@pytest.mark.parametrize("robots", [(503, {}, ""), "User-agent: *\nCrawl-delay: 86400"])
def test_a_host_that_is_not_ready_is_left_for_the_next_run(serve, tmp_path, robots):
    server = serve({"/robots.txt": robots, "/": article(ENGLISH)})
    with pytest.raises(InputError, match=r"no page could be read.*(503|delay)"):
        crawl([server.url], tmp_path, QUICK)
    assert server.paths == ["/robots.txt"]
    del server.pages["/robots.txt"]
    assert crawl([server.url], tmp_path, QUICK)["kept"] == 1


def test_limits(serve, tmp_path, monkeypatch):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while True:
            handler.wfile.write(b"a")
            time.sleep(0.05)

    monkeypatch.setattr(download, "SECONDS", 1.5)
    pages = {
        "/large": "a" * 2001,
        "/packed": (200, {"Content-Encoding": "gzip"}, gzip.compress(b"a" * 10**6)),
        "/small": (200, {"Content-Encoding": "gzip"}, gzip.compress(article(SPORT).encode())),
        "/cut": (200, {"Content-Length": "999"}, article(ENGLISH)),
        "/image": (200, {"Content-Type": "image/png"}, "a"),
        "/loop": (302, {"Location": "/loop"}, ""),
        "/drip": drip,
    }
    server = serve({"/": article(links=[*pages, "/deep1", "/hop0"]), **pages})
    for n in range(9):
        server.pages[f"/deep{n}"] = article(links=[f"/deep{n + 1}"])
        server.pages[f"/hop{n}"] = (307, {"Location": f"/hop{n + 1}"}, "")
    settings = replace(QUICK, page_bytes=2000, depth=2, redirects=3)
    counts = crawl([server.url], tmp_path, settings)
    assert {"/deep2", "/deep3", "/hop3", "/hop4"} & {*server.paths} == {"/deep2", "/hop3"}
    assert (counts["too large"], counts["not HTML"], counts["failed"]) == (2, 1, 2)
    assert SPORT in (tmp_path / "en.txt").read_text(encoding="utf-8")
    server.pages["/drip"] = "a"
    crawl([server.url], tmp_path, replace(settings, depth=3))
    assert server.paths.count("/deep3") == server.paths.count("/deep2") == 1


def test_a_redirect_in_raw_utf8(serve, tmp_path):
    moved = (301, {"Location": "/santé".encode().decode("latin-1")}, "")
    server = serve({"/": moved, "/sant%C3%A9": article(FRENCH)})
    assert crawl([server.url], tmp_path, QUICK)["kept"] == 1


PIECES = [
    "<p>",
    "<a href='",
    "'>",
    "</a>",
    "<table><td colspan=x>",
    "<base href=//[>",
    "<li>",
    "\0",
]


@given(
    st.lists(st.sampled_from([*PIECES, FRENCH, "&#1;", "<!--", "<title>"]) | st.text()).map("".join)
)
@example("<div><ul><li>" * 3000 + FRENCH)
@example(f"<?xml version='1.0' encoding='latin-1'?><p>{FRENCH}\x0b<b>\ufffe</b><br>\x01 a")
def test_any_markup_gives_a_page(markup):
    page, links = extract("http://site.test/", markup)
    assert len(page.structure.split()) == len(page.text.splitlines())
    assert all(link.url.startswith("http") for link in links)


def test_same_host(serve, names, tmp_path):
    names["other.test"] = ["127.0.0.1"]
    server = serve({})
    server.pages["/"] = article(links=[f"http://other.test:{server.port}/a"])
    assert crawl([server.url], tmp_path, replace(QUICK, same_host=True))["on other hosts"] == 1
    assert "/a" not in server.paths


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_https_checks_the_name_and_not_the_address(serve, names, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=site.test -addext"
    files = ["subjectAltName=DNS:site.test", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server = serve({"/": article(ENGLISH)}, tls=tls)
    names["site.test"] = names["other.test"] = ["127.0.0.1"]
    with pytest.raises(InputError, match="CERTIFICATE_VERIFY_FAILED"):
        crawl([f"https://site.test:{server.port}"], tmp_path / "a", QUICK)
    monkeypatch.setattr(download, "_tls", lambda: ssl.create_default_context(cafile=certificate))
    assert crawl([f"https://site.test:{server.port}"], tmp_path / "b", QUICK)["kept"] == 1
    with pytest.raises(InputError, match="mismatch"):
        crawl([f"https://other.test:{server.port}"], tmp_path / "c", QUICK)


def test_a_killed_crawl_resumes_to_the_same_output(serve, sample, tmp_path):
    pages = {
        f"/{n}": article(
            *(en for _, en in sample[n:][:3]),
            links=[f"/{n // 2}", f"/{2 * n}", f"/{2 * n + 1}"],
        )
        for n in range(1, 40)
    }
    server, reached, killed = serve(dict(pages)), threading.Event(), threading.Event()

    def stall(handler):
        reached.set()
        killed.wait(60)

    server.pages["/20"] = stall
    seeds, out = [f"{server.url}/1"], tmp_path / "killed"
    command = [
        sys.executable,
        "-m",
        "clir",
        "corpus",
        "crawl",
        *seeds,
        "--delay",
        "0",
        "--out",
        out,
    ]
    with subprocess.Popen(command) as process:
        try:
            assert reached.wait(60)
            with pytest.raises(InputError, match="another crawl is running"):
                crawl(seeds, out, QUICK)
        finally:
            process.kill()
    killed.set()
    assert output(out) == {}
    server.pages.update(pages)
    crawl(seeds, out, QUICK)
    assert all(server.paths.count(f"/{n}") == 1 for n in range(1, 16))
    crawl(seeds, tmp_path / "whole", QUICK)
    assert output(out) == output(tmp_path / "whole") != {}


def test_nothing_of_the_users_is_overwritten(serve, tmp_path):
    server, out = (
        serve({"/": article(ENGLISH, links=["/fr"]), "/fr": article(FRENCH)}),
        tmp_path / "c",
    )
    crawl([server.url], out, replace(QUICK, pages=1))
    with pytest.raises(InputError, match="is not a crawl"):
        crawl([server.url], tmp_path, QUICK)
    with pytest.raises(InputError, match="other terms"):
        crawl([server.url], out, replace(QUICK, terms={"eye": 1}))
    for name in ("fr.txt", "en.txt"):
        (out / name).write_text("mine")
        with pytest.raises(InputError, match=f"{name}.*move it away"):
            crawl([server.url], out, QUICK)
        assert (out / name).read_text() == "mine"
        (out / name).unlink()
    assert crawl([server.url], out, QUICK)["kept"] == 2
    assert server.paths.count("/fr") == 1


def test_a_warc(serve, tmp_path):
    server, archive = serve({}), tmp_path / "site.warc.gz"
    with archive.open("wb") as file:
        writer = WARCWriter(file)
        for path, text in (("/fr", FRENCH), ("/en", ENGLISH), ("/en", SPORT)):
            http = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            body = io.BytesIO(article(text, links=["/more"]).encode())
            record = writer.create_warc_record(
                server.url + path, "response", body, http_headers=http
            )
            writer.write_record(record)
    for _ in range(2):
        counts = crawl([], tmp_path / "out", replace(QUICK, languages=["English"]), [archive])
        assert (counts["from archives"], counts["kept"], server.connections) == (2, 1, 0)
        assert output(tmp_path / "out")["en.txt"].decode() == f"{ENGLISH}\n"
    with pytest.raises(InputError, match="is not a WARC"):
        crawl([], tmp_path / "other", QUICK, [tmp_path / "out/en.txt"])


@pytest.mark.parametrize(
    "text",
    [
        "covid 19\t2.5\nflu\n",
        '\ufeffTerm;Weight\r\n"covid 19";"2,5"\r\n\r\nflu;\r\n',
        "# mine\ncovid 19,2.5\nflu,1\n",
        "2.5: covid 19\n1\tflu\n",
        "covid 19 2.5\nflu 1\n",
    ],
)
def test_terms_as_people_save_them(tmp_path, text):
    (tmp_path / "terms").write_bytes(text.encode())
    assert read_terms(tmp_path / "terms") == {"covid 19": 2.5, "flu": 1}


def test_bad_terms(tmp_path):
    (tmp_path / "terms").write_text("flu\t1\ncold\thigh\n")
    with pytest.raises(InputError, match="terms:2: expected a term"):
        read_terms(tmp_path / "terms")


def test_relevance_is_by_stem_and_free_of_scale():
    text = "Les MALADIES cardiaques et le football"
    for scale in (1, 100):
        domain = Domain({"maladie cardiaque": 3 * scale, "santé": scale, "football": -scale})
        assert domain.relevance(text, "fr") == 1.5 - 0.5
