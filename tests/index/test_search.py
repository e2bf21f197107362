import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from clir.errors import InputError
from clir.evaluate.measures import evaluate
from clir.formats.qrels import read_qrels
from clir.formats.topics import read_topics
from clir.index import build
from clir.index.reader import Index
from clir.index.write import segments
from clir.query import Clause, Group, Query
from tests.index.oracle import BruteForce, hits, terms

WORDS = [f"w{rank}" for rank in range(300)]
ZIPF = [1 / (rank + 1) for rank in range(300)]


@pytest.fixture(scope="module")
def texts():
    draw = random.Random(0)
    texts = [" ".join(draw.choices(WORDS, ZIPF, k=draw.randint(0, 30))) for _ in range(1500)]
    texts += [*texts[:200], "w0 " * 256, "w5 w1 " * 300, "w40 " * 1000]
    draw.shuffle(texts)
    return {f"d{number}": text for number, text in enumerate(texts)}


@pytest.fixture(scope="module")
def index(texts, indexed):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "BATCH_DOCUMENTS", 100)
        patch.setattr(segments, "SEGMENT_POSTINGS", 5000)
        index = indexed(texts)
    assert len(index.artefact["segment_starts"]) > 4
    return index


def random_query(seed):
    draw = random.Random(seed)

    def weights(most):
        words = [draw.choice([*WORDS[: draw.choice([4, 40, 300])], "absent"]) for _ in range(most)]
        return {word: draw.choice([1, draw.random()]) for word in words[: draw.randint(1, most)]}

    def condition():
        return tuple(frozenset(weights(2)) for _ in range(draw.randint(1, 2)))

    groups = [Group(draw.random() * 2, weights(4)) for _ in range(draw.choice([0, 0, 1, 4]))]
    clauses = [
        Clause(condition(), tuple(condition() for _ in range(draw.randint(0, 2))))
        for _ in range(draw.choice([0, 0, 0, 1, 2]))
    ]
    return Query(weights(draw.choice([2, 5, 25])), tuple(groups), tuple(clauses))


@pytest.mark.parametrize(("k1", "b"), [(0.9, 0.4), (2, 1), (0, 0)])
def test_scores_follow_the_formula(texts, index, k1, b):
    oracle, index = BruteForce(texts, k1, b), Index(index.artefact, k1, b)
    for query in map(random_query, range(40)):
        found = hits(index, query, 10**9)
        assert dict(found) == pytest.approx(oracle.scores(query), rel=1e-5)
        assert found == sorted(found, key=lambda hit: (hit[1], hit[0].encode()), reverse=True)


def test_pruning_changes_nothing(index):
    for query in map(random_query, range(400)):
        everything = hits(index, query, index.document_count)
        for k in (1, 3, 10, 100):
            assert hits(index, query, k) == everything[:k]


def test_company_and_threads_change_nothing(index):
    queries = [random_query(seed % 50) for seed in range(80)]
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda query: index.search([query], 10)[0], queries))
    for one, shared in zip(alone, index.search(queries, 10), strict=True):
        assert one.scores.dtype == np.float32
        assert np.array_equal(one.keys, shared.keys) and np.array_equal(one.scores, shared.scores)


def test_similar_queries_share_work_and_keep_their_results(indexed):
    draw = random.Random(1)
    texts = (" ".join(draw.choices(WORDS, ZIPF, k=draw.randint(1, 6))) for _ in range(70_000))
    index = indexed({f"d{number}": text for number, text in enumerate(texts)})
    for seed in range(40):
        common = random_query(seed)
        others = draw.sample(WORDS, 8)
        queries = [Query({**common.terms, w: 1}, common.groups, common.clauses) for w in others]
        queries += [Query({word: draw.random()}) for word in (*others[:2], "absent")]
        for k in (1, 10, 500):
            for query, shared in zip(queries, index.search(queries, k), strict=True):
                [alone] = index.search([query], k)
                assert np.array_equal(alone.keys, shared.keys)
                assert np.array_equal(alone.scores, shared.scores)


def test_order_of_terms_changes_nothing(index):
    assert hits(index, " ".join(WORDS), 100) == hits(index, " ".join(reversed(WORDS)), 100)


def test_scores_equal_those_of_bm25s(texts, index):
    bm25s = pytest.importorskip("bm25s")
    peer = bm25s.BM25(k1=0.9, b=0.4, method="lucene")
    peer.index([terms(text) for text in texts.values()], show_progress=False)
    for text in ("w0", "w7 w7 w100", "w1 w5 w40 w299"):
        expected = {n: s for n, s in zip(texts, peer.get_scores(terms(text)), strict=True) if s}
        assert dict(hits(index, text, len(texts))) == pytest.approx(expected, rel=1e-5)


def test_full_segments(indexed):
    texts = {f"d{n}": "flu rare" if n % 2**14 == 2**14 - 1 else "flu" for n in range(70_000)}
    index = indexed(texts)
    assert len(hits(index, "flu", 10**6)) == 70_000
    best = [name for name, _ in hits(index, "rare flu", 6)]
    assert best == ["d65535", "d49151", "d32767", "d16383", "d9999", "d9998"]


def test_ties_go_by_id_descending_in_bytes(indexed):
    ids = ["0042", "42", "a#2", "flu,_1918", "Z", "é", "\uff5e", "😀", "-5"]
    found = hits(indexed(dict.fromkeys(ids, "flu")), "flu")
    assert [name for name, _ in found] == sorted(ids, key=str.encode, reverse=True)
    assert found[0][1] > 0


def test_only_matches_are_hits(indexed):
    index = indexed({"1": "flu shots", "2": "", "3": "the of"})
    assert [name for name, _ in hits(index, "flu")] == ["1"]
    assert hits(index, "") == hits(index, "the of") == hits(index, "zebra") == []
    assert hits(index, Query({"flu": 0}, (Group(1, {}), Group(1, {"flu": 0})))) == []
    assert hits(indexed({"1": ""}), "flu") == index.search([], 10) == []


def test_the_letter_ranks_and_the_article_does_not(indexed):
    texts = ["Vitamin A deficiency", "Vitamin D: a deficiency", "A deficiency of a vitamin"]
    index = indexed(dict(zip("123", texts, strict=True)))
    for query in ("vitamin A", "vitamin a", "vitamin a deficiency"):
        assert hits(index, query)[0][0] == "1"
    assert hits(index, "a deficiency of a vitamin") == hits(index, "deficiency vitamin")


@pytest.mark.parametrize("weight", [-1, float("nan"), float("inf")])
def test_bad_weights_are_refused(index, weight):
    for query in (Query({"w1": weight}), Query(groups=(Group(1, {"w1": weight}),))):
        with pytest.raises(InputError, match="weight"):
            index.search([query], 10)


def test_bad_settings_are_refused(index):
    with pytest.raises(InputError, match="at least 1"):
        index.search([Query()], 0)
    for k1, b in ((-1, 0.4), (0.9, 2), (float("nan"), 0.4)):
        with pytest.raises(InputError, match="k1"):
            Index(index.artefact, k1, b)


@pytest.mark.parametrize(
    ("name", "topics", "qrels", "anserini"),
    [
        ("nfcorpus", "topics/test.en.tsv", "qrels/test.txt", 0.3218),
        ("scifact", "topics.en.tsv", "qrels.txt", 0.6789),
    ],
)
def test_ndcg_is_near_that_of_anserini(data, tmp_path, name, topics, qrels, anserini):
    build.build_index([data / name / "docs.jsonl.gz"], tmp_path)
    index = Index.open(tmp_path)
    run = {
        topic: dict(hits(index, Query(Counter(terms(text)))))
        for topic, text in read_topics(data / name / topics).items()
    }
    scores = evaluate(read_qrels(data / name / qrels), run, ["nDCG@10"])["nDCG@10"]
    assert np.mean(list(scores.values())) == pytest.approx(anserini, abs=0.01)
