"""The example of docs/corpus.md."""

import pytest

from benchmarks.corpus import measure
from benchmarks.harness import Bench
from clir.formats.parallel import read_parallel
from tests import manual
from tests.corpus.site import Site


def test_from_a_site_to_a_translator(serve, sample, tmp_path, monkeypatch, clir):
    site = Site(sample, [], seed=0)
    monkeypatch.setenv("SITE", serve(site.pages).url)
    (script,) = manual.blocks("corpus", "sh")
    manual.run(script.replace("--out crawl", "--out crawl --delay 0"), tmp_path)
    # Sentences of six words, too few to learn from, and no translator: the hardest case.
    harvest = set(read_parallel(tmp_path / "harvest.tsv", "fr", "en"))
    assert len(harvest & set(site.true_pairs())) >= 0.75 * len(harvest) >= 20
    assert "the" in clir("translate", "--translator", tmp_path / "fr-en", stdin="le\n").stdout
    again = "corpus", "pair", "crawl", "--source", "fr", "--translator", "fr-en", "--target"
    pairs = clir(*again, "en", cwd=tmp_path).stdout
    assert pairs.count("\n") >= (tmp_path / "pages.tsv").read_text().count("\n")
    assert "translates fr to en" in clir(*again, "de", cwd=tmp_path, fails=True).stderr


@pytest.mark.slow
def test_the_benchmark_runs(data, tmp_path):
    assert all(row.ours.seconds > 0 for row in list(measure(Bench(data, tmp_path, small=True))))
