def test_pool_lists_each_unjudged_top_document_once(clir, tmp_path):
    (tmp_path / "qrels").write_text("1 0 judged 0\n1 0 junk -2\n")
    (tmp_path / "a").write_text(
        "1 Q0 judged 1 9 a\n1 Q0 junk 2 8 a\n1 Q0 b 3 7 a\n1 Q0 c 4 7 a\n1 Q0 deep 5 1 a\n"
    )
    (tmp_path / "b").write_text("1 Q0 c 1 2 b\n1 Q0 a 2 1 b\n2 Q0 judged 1 1 b\n")
    result = clir("pool", "qrels", "a", "b", "--depth", 3, cwd=tmp_path)
    # b and c tie for the last place, and trec_eval gives it to c.
    assert result.stdout == "1\ta\n1\tc\n2\tjudged\n"


def test_pool_refuses_ids_that_never_match_and_works_with_no_judgments(clir, tmp_path):
    (tmp_path / "qrels").write_text("51 0 a 1\n")
    (tmp_path / "run").write_text("051 Q0 a 1 2 x\n051 Q0 b 2 1 x\n")
    assert "--rewrite-ids" in clir("pool", "qrels", "run", cwd=tmp_path, fails=True).stderr
    assert clir("pool", "qrels", "run", "--rewrite-ids", "^0=", cwd=tmp_path).stdout == "51\tb\n"
    assert clir("pool", "none", "run", cwd=tmp_path).stdout == "051\ta\n051\tb\n"
