def test_pool_lists_each_unjudged_top_document_once(clir, tmp_path):
    (tmp_path / "qrels").write_text("1 0 judged 0\n1 0 junk -2\n")
    (tmp_path / "a").write_text(
        "1 Q0 judged 1 9 a\n1 Q0 junk 2 8 a\n1 Q0 b 3 7 a\n1 Q0 c 4 7 a\n1 Q0 deep 5 1 a\n"
    )
    (tmp_path / "b").write_text("1 Q0 c 1 2 b\n1 Q0 a 2 1 b\n2 Q0 judged 1 1 b\n")
    result = clir("pool", "qrels", "a", "b", "--depth", 3, cwd=tmp_path)
    # b and c tie for the last place, and trec_eval gives it to c.
    assert result.stdout == "1\ta\n1\tc\n2\tjudged\n"
