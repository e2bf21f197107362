import pytest

from clir.corpus.hints import hinted
from clir.corpus.page import Page, read_pages
from clir.corpus.pair import pair_pages, write_pairs
from clir.errors import InputError
from tests.corpus.test_align import invented


@pytest.fixture
def pages(sample):
    """Pages `fr-N` and `en-N` translate each other."""
    return {
        f"{code}-{n}": Page(f"{code}-{n}", code, "\n".join(p[side] for p in sample[8 * n :][:8]))
        for side, code in enumerate(("fr", "en"))
        for n in range(9)
    }


@pytest.mark.parametrize(
    ("french", "english", "alike"),
    [
        ("a.test/fr/flu", "a.test/en-GB/flu", True),
        ("fr.a.test/flu", "www.a.test/flu", True),
        ("a.test/flu_fr.html", "a.test/flu_en.html", True),
        ("a.test/?id=3&lang=fr", "a.test/?id=3", True),
        ("a.test/fran%C3%A7ais/flu", "a.test/english/flu", True),
        ("a.test/fr/1", "a.test/en/2", False),
        ("a.test/often", "a.test/oft", False),
    ],
)
def test_addresses_as_hints(french, english, alike):
    found = hinted([Page(f"http://{french}", "fr", "")], [Page(f"https://{english}", "en", "")])
    assert bool(found) == alike


def test_hreflang_may_name_a_copy():
    french, english = (
        Page("http://a/1", "fr", "", copies=["http://a/2"]),
        Page("http://a/3", "en", ""),
    )
    assert not hinted([french], [english])
    english.alternates = ["http://a/2"]
    assert hinted([french], [english]) == {(0, 0)}


def test_content_decides_against_a_wrong_hint(pages):
    del pages["en-0"], pages["fr-1"]
    pages["fr-0"].alternates = ["en-1"]
    pages["fr-2"].alternates = ["en-3"]
    found = {(p.source.id, p.target.id) for p in pair_pages(pages.values(), "fr", "en")}
    assert found == {(f"fr-{n}", f"en-{n}") for n in range(2, 9)}


def test_hints_teach_a_lexicon_where_no_words_are_alike():
    pairs, pages = invented(600)[0], []
    for n in range(60):
        for side, code in enumerate(("fr", "el")):
            url = f"http://a.test/{code}/{n}" if n % 2 else f"http://a.test/{side}/{n}"
            pages.append(Page(url, code, "\n".join(pair[side] for pair in pairs[10 * n :][:10])))
    found = [[p.id.rpartition("/")[2] for p in pair[:2]] for pair in pair_pages(pages, "fr", "el")]
    assert sorted(found) == sorted([str(n)] * 2 for n in range(60))


def test_bad_input(pages, tmp_path):
    with pytest.raises(InputError, match="no pages in de; it has en, fr"):
        pair_pages(pages.values(), "de", "en")
    (tmp_path / "pages.jsonl").write_text('{"id": "a", "text": "b"}\n')
    with pytest.raises(InputError, match=r"pages\.jsonl:1: is not a page"):
        list(read_pages(tmp_path))
    with pytest.raises(InputError, match="exists already"):
        write_pairs([], tmp_path)
