from clir.formats.opensearch import to_opensearch
from clir.query import Clause, Group, Query


def test_terms_go_out_as_words_and_groups_share_their_weight():
    query = Query({"therapi": 1.0, "x": 0.0}, (Group(2.0, {"therapi": 0.75, "cure": 0.25}),))
    common = {"type": "cross_fields", "fields": ["text"], "operator": "and"}
    assert to_opensearch(query, {"therapi": "therapy"}, ["text"]) == {
        "bool": {
            "should": [
                {"multi_match": {"query": "therapy", "boost": 2.5, **common}},
                {"multi_match": {"query": "cure", "boost": 0.5, **common}},
            ],
            "minimum_should_match": 1,
        }
    }
    assert len(to_opensearch(query, {}, limit=1)["bool"]["should"]) == 1
    assert to_opensearch(Query(), {}) == {"match_none": {}}


def matches(node, document):
    """The DSL's documented rules, for an engine whose stop list drops `a`."""
    [(kind, body)] = node.items()
    if kind == "multi_match":
        words = set(body["query"].split()) - {"a"}
        return bool(words & document) if words else body.get("zero_terms_query") == "all"
    if kind != "bool":
        return kind == "match_all"
    should = sum(matches(each, document) for each in body.get("should", []))
    return (
        all(matches(each, document) for each in body.get("filter", []))
        and not any(matches(each, document) for each in body.get("must_not", []))
        and should >= body.get("minimum_should_match", 0)
    )


def test_clauses_filter_even_if_the_engine_drops_a_word():
    def condition(*sets):
        return tuple(map(frozenset, sets))

    clauses = (Clause(condition("x", "a"), (condition("y", "z"), condition("a"))),)
    clauses += (Clause(condition("vw")),)
    body = to_opensearch(Query(dict.fromkeys("xv", 1.0), clauses=clauses), {})
    documents = ["x", "xy", "xyz", "xyzw", "v", "w", "y"]
    assert [d for d in documents if matches(body, set(d))] == ["x", "xy", "xyzw", "v"]
