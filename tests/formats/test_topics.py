import json
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clir.errors import InputError
from clir.formats.topic_ids import check_shared_topics, rewrite_topic_ids
from clir.formats.topics import read_topics
from tests.formats.samples import QUERIES, TOPICS
from tests.formats.strategies import IDS, PHRASE


@pytest.mark.parametrize("name", TOPICS)
def test_each_layout(write, name):
    assert list(read_topics(write("topics", TOPICS[name])).items()) == list(QUERIES.items())


@given(st.dictionaries(IDS, PHRASE, min_size=1))
def test_any_topics_come_back_in_order(write, topics):
    layouts = [
        lambda id, text: f"{id}\t{text}",
        lambda id, text: json.dumps({"qid": id, "query": text}),
        lambda id, text: f"<top><num> Number: {id}\n<title>{escape(text)}\n</top>",
        lambda id, text: f'<topic number="{id}"><query>{escape(text)}</query></topic>',
    ]
    for layout in layouts:
        path = write("topics", "\n".join(layout(*topic) for topic in topics.items()))
        assert list(read_topics(path).items()) == list(topics.items())


def test_ids_are_opaque(write):
    ids = ["007", "7", "30_1", "-5", "qtest.3"]
    assert list(read_topics(write("a", "".join(f"{id}\tflu\n" for id in ids)))) == ids


def test_a_phrase_in_quotes_and_an_empty_query_stay(write):
    path = write("a", '1\t\n\n2\t"heart attack"\n3\t"stray quote\n4\ttext\n')
    assert read_topics(path) == {"1": "", "2": '"heart attack"', "3": '"stray quote', "4": "text"}


def test_a_query_that_is_a_column_name_is_no_header(write):
    assert read_topics(write("a", "1\tnumber\n2\ttopic\n")) == {"1": "number", "2": "topic"}


def test_fields_by_any_of_their_names(write):
    path = write("a", "<topic number='1'><query>q</query><question>d</question><x>y</x></topic>")
    assert read_topics(path, ["title,Description"]) == {"1": "q d"}
    assert read_topics(path, ["x", "query"]) == {"1": "y q"}
    with pytest.raises(InputError, match=r"no field 'narr'; --fields takes .*question"):
        read_topics(path, ["narr"])


@pytest.mark.parametrize(
    "content",
    [
        "id,en,de\n1,flu,Grippe\n",
        "id\tlang\ttext\n1\ten\tflu\n1\tde\tGrippe\n",
        "<query><id>1</id><en>flu</en><de>Grippe</de></query>",
        "<top><num>1</num><EN-title>flu</EN-title><DE-title>Grippe</DE-title></top>",
        '<top><num>1</num><title lang="de">Grippe</title><title lang="en">flu</title></top>',
        '{"topic_id": "1", "topics": [{"lang": "eng", "source": "original", "topic_title": "flu"},'
        '{"lang": "deu", "source": "mt", "topic_title": "Flug"},'
        '{"lang": "deu", "source": "human translation", "topic_title": "Grippe"}]}',
    ],
)
def test_languages(write, content):
    path = write("a", content)
    assert read_topics(path) == {"1": "flu"}
    assert read_topics(path, language="de") == {"1": "Grippe"}
    with pytest.raises(InputError, match="no topics in cs; --topic-language takes 'de, en'"):
        read_topics(path, language="cs")


def test_beir_splits(write):
    files = {
        "corpus.jsonl": '{"_id": "d", "text": "x"}',
        "queries.jsonl": '{"_id": "1", "text": "a"}\n{"_id": "2", "text": "b"}',
        "qrels/dev.tsv": "query-id\tcorpus-id\tscore\n2\td\t1",
    }
    assert read_topics(write("b.zip", files)) == {"1": "a", "2": "b"}
    assert read_topics(write("b", files), split="dev") == {"2": "b"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1\ta\n2\tb\n1\tc\n", "bad:3: topic '1' is also at .*bad:1"),
        ("1 flu\n\n2\tcold\n3\tcough\n", "bad:1: expected an id, a tab and a query"),
        ("flu shot\ncold\n", "bad:1: expected an id, a tab and a query"),
        ("id,title,desc\n1,flu, cold,more\n", "bad:2: expected 3 cells"),
        ("topic 1\tflu\n", "bad:1: the topic id 'topic 1' holds white space"),
        ("1\tflu\twhat is it\n2\tcold\tmore\n", "bad:1: has more than two columns"),
        ("<top><num>1<title>a</top>\n<top><title>b</top>", "bad:2: the topic has no id"),
        ("<top><num>1<title>a</top>\n<top><num>2<title>b", "bad:2: <top> is never closed"),
        ("<top><num>1<title>a</top>\n<num>2<title>b</top>", "bad:1: two ids in one <top>"),
        ("1\t" + "a" * 10_001, "bad:1: the query is longer than the limit"),
        (b"\xd0\xcf\x11\xe0", "save it as CSV"),
        ("\n", "holds no topics"),
    ],
)
def test_faults_name_their_place(write, content, message):
    with pytest.raises(InputError, match=message):
        read_topics(write("bad", content))


@pytest.mark.parametrize(
    ("ours", "theirs"), [("051", "51"), ("clef2015.test.1", "qtest.1"), ("101001-de", "101001")]
)
def test_ids_that_never_match_get_a_rule_that_works(ours, theirs):
    with pytest.raises(InputError, match=f"'{ours}'.*'{theirs}'.*--rewrite-ids") as caught:
        check_shared_topics({theirs: {}}, {ours: {}})
    rule = str(caught.value).split("'")[-2]
    assert rewrite_topic_ids({ours: "flu"}, rule) == {theirs: "flu"}


def test_one_lucky_match_does_not_hide_padded_ids():
    judged = {str(n): {} for n in range(51, 101)}
    check_shared_topics(judged, {"51": {}, "200": {}})
    with pytest.raises(InputError, match=r"share only 1 .*'051'.*'51'"):
        check_shared_topics(judged, {id.zfill(3): {} for id in judged})


@pytest.mark.parametrize(
    ("rule", "message"),
    [("^0+=", "both '007' and '7'"), ("x", "PATTERN=NEW"), ("(=", "missing"), (".*=", "no id")],
)
def test_bad_rules(rule, message):
    with pytest.raises(InputError, match=message):
        rewrite_topic_ids(QUERIES, rule)


def test_command(clir, write):
    path = write("a.txt", "051\tžluť\n".encode("cp1250"))
    assert "a.txt:1:" in clir("topics", path, fails=True).stderr
    assert (
        clir("topics", path, "--encoding", "cp1250", "--rewrite-ids", "^0+=").stdout == "51\tžluť\n"
    )
    assert clir("topics", "-", stdin=TOPICS["trec"]).stdout == TOPICS["plain.tsv"] + "\n"
