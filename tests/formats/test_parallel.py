import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clir.errors import InputError
from clir.formats.parallel import read_parallel, read_references
from clir.formats.thesaurus import read_thesaurus
from tests.formats.samples import PAIRS, PARALLEL, TERMS, THESAURI
from tests.formats.strategies import IDS, PHRASE

GERMAN, ENGLISH = ("\n".join(side) + "\n" for side in zip(*PAIRS, strict=True))


def read(*paths):
    return list(read_parallel(paths, "de", "en"))


def sgm(root, *documents):
    body = "".join(
        f'<doc sysid="{n}" docid="d">'
        + "".join(f'<seg id="{i}">{text}</seg>\n' for i, text in enumerate(texts))
        + "</doc>"
        for n, texts in enumerate(documents)
    )
    return f"<{root}>{body}</{root}>"


@pytest.mark.parametrize("name", PARALLEL)
def test_each_layout(write, name):
    assert read(write(name, PARALLEL[name])) == PAIRS


@given(st.lists(st.tuples(PHRASE, PHRASE), min_size=1))
def test_any_pairs_come_back(write, pairs):
    assert read(write("a.tsv", "\n".join(map("\t".join, pairs)))) == pairs
    sides = ("\n".join(side) for side in zip(*pairs, strict=True))
    assert read(write("a", dict(zip(("a.de", "a.en"), sides, strict=True)))) == pairs


@pytest.mark.parametrize(
    "pairs",
    [
        [('"Ja.', '"Yes.'), ('Nein."', 'No."')],
        [('"Ja.', "Yes."), ('Nein."', "No.")],
        [('"Ja, gut."', '"Yes, fine."'), ("Herz", "heart")],
        [('"Ja", sagte er.', '"Yes," he said.'), ('5"', '5"')],
        [("a\rb\u2028c", "d\x85e\x0cf"), ("||| <s>", "&amp; #")],
    ],
)
def test_quotes_and_odd_characters_are_text(write, pairs):
    assert read(write("a.tsv", "".join(f"{a}\t{b}\n" for a, b in pairs))) == pairs


@pytest.mark.parametrize(
    "names",
    [
        "a.de a.en",
        "A.de-en.de A.de-en.en",
        "a_de.txt a_en.txt",
        "a.deu a.eng",
        "a.src a.tgt",
        "a.de.tok a.en.tok",
        "a-src.de a-ref.en",
        "german.txt english.txt",
        "deutsch.txt englisch.txt",
        "a.de_DE a.en_XX",
        "a.de-AT.txt a.en-US.txt",
    ],
)
def test_file_pairs(write, names):
    german, english = names.split()
    folder = write("corpus", {german: GERMAN, english: ENGLISH + "\n"})
    assert read(folder) == read(folder / german) == PAIRS
    assert read(folder / english, folder / german) == PAIRS


@pytest.mark.parametrize("name", ["de-en.txt.zip", "corpus.tgz"])
def test_opus_archive(write, name):
    files = {"README": "About", "LICENSE": "Free", "E.de-en.ids": "a\tb\t1\t1\n"}
    files |= {"E.de-en.xml": "<cesAlign/>", "E.de-en.en": ENGLISH}
    assert read(*write("unpacked", files | {"E.de-en.de": GERMAN}).iterdir()) == PAIRS
    assert read(write(name, files | {"E.de-en.de.gz": gzip.compress(GERMAN.encode())})) == PAIRS


@pytest.mark.parametrize("name", ["plain.tsv", "news.en-de.tsv", "headed.tsv", "memory.tmx"])
def test_reverse_changes_only_what_the_file_leaves_open(write, name):
    path = write(name, PARALLEL[name])
    if name == "plain.tsv":
        assert list(read_parallel(path, "en", "de", reverse=True)) == [p[::-1] for p in PAIRS]
    else:
        assert list(read_parallel(path, "de", "en", reverse=True)) == PAIRS


def test_other_languages_in_a_folder_are_not_mixed_in(write):
    files = {"a.de": GERMAN, "a.en": ENGLISH, "a.fr": "x\ny", "b.fr": "x", "b.en": "y"}
    assert read(write("corpus", files)) == PAIRS


def test_sides_may_have_a_folder_each(write):
    folder = write("corpus", {"de/a.txt": GERMAN, "en/a.txt": ENGLISH, "fr/a.txt": "x\ny"})
    assert read(folder) == read(folder / "en/a.txt", folder / "de/a.txt") == PAIRS


@pytest.mark.parametrize(
    "names",
    [
        "a.de-en.tsv a.fr-en.tsv a.de-fr.tsv",
        "de_en/a.tsv cs_en/a.tsv",
        "de/it/a.tsv fr/it/a.tsv",
        "it/a.tsv",
        "per-it.tsv",
    ],
)
def test_tables_of_other_languages_in_a_folder_are_not_mixed_in(write, names):
    ours, *others = names.split()
    files = {ours: PARALLEL["plain.tsv"]} | dict.fromkeys(others, "cœur\theart\n")
    assert read(write("corpus", files)) == PAIRS


def test_a_table_named_for_other_languages_is_refused(write):
    with pytest.raises(InputError, match="its name says fr-en, not de-en"):
        read(write("a.fr-en.tsv", "cœur\theart\n"))


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("a.tsv", "English\tDeutsch\n", "{en}\t{de}"),
        ("a.tsv", "en_text\tde_text\n", "{en}\t{de}"),
        ("a.tsv", "sentence_en\tsentence_de\n", "{en}\t{de}"),
        ("a.tsv", "Target sentence\tSource sentence\n", "{en}\t{de}"),
        ("a.csv", "English term,German term\n", "{en},{de}"),
        ("a.csv", "en-US;de-DE\n", "{en};{de}"),
        ("a.en_de.tsv", "", "{en}\t{de}"),
        ("a.tsv", "", "s{n}\t{de}\t{en}"),
        ("a.tsv", "", "{n}\t{de}\t1{n}\t{en}"),
        ("a.en-de.tsv", "", "{n}\t{en}\t1{n}\t{de}"),
        ("a.de-en", "", "{de} ||| {en}"),
        ("a.en-de", "", "{en} ||| {de}"),
        ("a.jsonl", "", '{{"en": "{en}", "de": "{de}"}}'),
        ("a.json", "", '{{"id": {n}, "translation": {{"en": "{en}", "de": "{de}"}}}}'),
    ],
)
def test_sides_are_found_among_the_columns(write, name, header, row):
    pairs = [("Herz", "heart"), ("die Leber", "the liver")]
    rows = (row.format(n=n, de=de, en=en) for n, (de, en) in enumerate(pairs))
    assert read(write(name, header + "\n".join(rows))) == pairs


def test_one_odd_row_does_not_make_ids_the_source(write):
    rows = "1\tHerz\theart\n2\tLeber\n3\tBlut\tblood\n"
    assert read(write("a.tsv", rows)) == [("Herz", "heart"), ("Blut", "blood")]
    assert ("Blut", "blood") in read(write("b.tsv", "Nr\tSatz\tSentence\n" + rows))


def test_a_utf16_memory_follows_its_declaration(write):
    content = PARALLEL["memory.tmx"].replace('"1.0"', '"1.0" encoding="UTF-16"')
    assert read(write("a.tmx", content.encode("utf-16"))) == PAIRS


def test_dropped_pairs_are_counted_and_the_rest_stay_aligned(write, caplog):
    assert read(write("c", {"a.de": "eins\n\ndrei\nvier", "a.en": "one\ntwo\n \nfour"})) == [
        ("eins", "one"),
        ("vier", "four"),
    ]
    assert "dropped 2 pairs with an empty side" in caplog.text
    assert read(write("a.tsv", "eins\t\nzwei\ttwo\nd\trei\tthree\n")) == [("zwei", "two")]
    assert "dropped 1 pair with a stray tab" in caplog.text


def test_several_references(write):
    expected = [("Herz", ["heart", "a & b <5"])]
    wmt = {
        "t-deen-src.de.sgm": sgm("srcset", ["Herz"]),
        "t-deen-ref.en.sgm": sgm("refset", ["heart"], ["a &amp; b <5"]),
    }
    for path in (
        write("a.tsv", "Herz\theart\ta & b <5\n"),
        write("b", {"a.de": "Herz", "a.en0": "heart", "a.en1": "a & b <5"}),
        write("c", wmt),
    ):
        assert read_references(path, "de", "en") == expected


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.de": "1\n2\n3\n", "a.en": "1\n2\n"}, "a.de has 3 lines, but .*a.en has 2 lines"),
        ({"a.de": "Herz\n"}, "a.de:1: .*named like corpus.de and corpus.en"),
        ({"a.tsv": "eins\tone\nzwei two\n"}, "a.tsv:2: expected de text, a tab and en text"),
        ({"a.tsv": "cs\ten\nsrdce\theart\n"}, "a.tsv:1: the header 'cs en' does not name"),
        ({"a.txt": "ja ||| yes\nnein no\n"}, "a.txt:2: expected two texts"),
        ({"a.jsonl": '{"cs": "ano", "en": "yes"}'}, "a.jsonl:1: expected the fields de and en"),
        ({"a.txt": "Ja, gut.\nNein.\n"}, "a.txt:1: expected de text"),
        ({"a.tmx": PARALLEL["memory.tmx"].replace('"de', '"cs')}, "its languages are 'cs', 'en'"),
        (
            {"a.de.sgm": sgm("srcset", "ab"), "a.en.sgm": sgm("refset", "a")},
            "has 2 segments, .* has 1",
        ),
    ],
)
def test_faults_name_their_place(write, files, message):
    with pytest.raises(InputError, match=message):
        read(write("corpus", files))


@pytest.mark.parametrize("name", THESAURI)
def test_each_layout_of_thesauri(write, name):
    assert list(read_thesaurus(write("thesaurus", THESAURI[name]))) == TERMS


@given(st.lists(st.tuples(IDS, PHRASE), min_size=1))
def test_any_terms_come_back(write, terms):
    path = write("a.tsv", "\n".join(map("\t".join, terms)))
    assert list(read_thesaurus(path)) == [(concept, "en", text) for concept, text in terms]


def test_umls_languages_become_iso_codes(write):
    names = ["CZE", "FRE", "GER", "SPA", "HUN", "POL", "SWE"]
    rows = "".join(f"C1|{name}|P|L|PF|S|Y|A||||MSH|MH|D|term|0|N||\n" for name in names)
    release = write("META", {"MRCONSO.RRF": rows, "MRSTY.RRF": "C1|T047|"})
    assert " ".join(term.language for term in read_thesaurus(release)) == "cs fr de es hu pl sv"
