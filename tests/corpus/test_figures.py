"""The figures of docs/corpus.md. Thresholds were chosen on other text (SciELO), with seed 1."""

import random
from itertools import chain
from types import SimpleNamespace

import pytest
from nltk.translate import gale_church
from sacrebleu import corpus_bleu

from clir.corpus.align import align_documents
from clir.corpus.clean import clean_pairs
from clir.corpus.crawl import Settings, crawl
from clir.corpus.domain import read_terms
from clir.corpus.page import read_pages
from clir.corpus.pair import pair_pages
from clir.experiment.word_links import word_links
from clir.formats.parallel import read_parallel
from clir.text.tokenizer import tokenize
from clir.translate.open import open_decoder
from clir.translate.train import train_translator
from tests.corpus.server import serving
from tests.corpus.site import TERM_FILE, Site, beads_of, damage, f1, real_pairs

pytestmark = pytest.mark.slow

SEED = 2
GENERAL = ("europarl-comtrans", "ted2020-5k", "tatoeba-opus", "freedict")


@pytest.fixture(scope="module")
def web(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    medical = real_pairs(data, "medical/medline-abstracts", 0, 6000)
    site = Site(medical, real_pairs(data, "general/wmt-newstest", 0, 18000), SEED)
    (folder / "terms.tsv").write_text(TERM_FILE, encoding="utf-8")
    general = [data / f"parallel/fr/general/{name}.tsv.gz" for name in GENERAL]
    train_translator("fr", "en", general, folder / "general")
    with serving(site.pages) as server:
        yield SimpleNamespace(
            site=site,
            server=server,
            folder=folder,
            general=general,
            lexicons={"no translator": None, "general": word_links(folder / "general")},
            medical={path for a in site.articles if a.medical for path in a.paths.values()},
        )


def original(web, page):
    return web.site.original.get(page.id.removeprefix(web.server.url))


def test_focus(web):
    terms, gathered = read_terms(web.folder / "terms.tsv"), []
    print(f"\n{len(web.site.pages)} pages, {len(web.medical)} of them medical articles")
    for breadth_first in (False, True):
        web.server.requests.clear()
        out = web.folder / f"crawl-{breadth_first}"
        crawl([web.server.url], out, Settings(terms, delay=0, breadth_first=breadth_first))
        assert len(web.server.paths) == 1000 + 1  # and robots.txt
        kept = [original(web, page) for page in read_pages(out)]
        gathered.append(len(web.medical.intersection(kept)))
        fetched = len(web.medical & {web.site.original.get(path) for path in web.server.paths})
        print(f"{breadth_first=}: {fetched} medical fetched, {gathered[-1]} of {len(kept)} kept")
    assert gathered[0] >= 2 * gathered[1] > 0


@pytest.fixture(scope="module")
def whole(web):
    crawl([web.server.url], web.folder / "whole", Settings(pages=10_000, depth=99, delay=0))
    return web.folder / "whole"


def test_pairing(web, whole):
    pages = list(read_pages(whole))
    true = {(a.paths["fr"], a.paths["en"]): a.hint for a in web.site.translated}
    unhinted = {pair for pair, hint in true.items() if not hint}
    assert len(unhinted) >= len(true) // 2
    for name, links in web.lexicons.items():
        pairs = pair_pages(pages, "fr", "en", links)
        found = {(original(web, p.source), original(web, p.target)) for p in pairs}
        print(f"\npairing, {name}: F1 {f1(found, true):.3f} on {len(true)} pairs;", end=" ")
        print(f"found {len(found & unhinted)} of {len(unhinted)} with no hint")
        assert f1(found, true) >= 0.95


def gale_church_beads(source, target):
    links = gale_church.align_blocks([*map(len, source)], [*map(len, target)])
    targets = {i: tuple(j for k, j in links if k == i) for i, _ in links}
    return {(tuple(i for i in targets if targets[i] == js), js) for js in targets.values()}


def test_alignment(web, data):
    pages = [(a.lines["fr"], a.lines["en"], a.beads) for a in web.site.translated if a.medical]
    text = real_pairs(data, "medical/medline-abstracts", 6000, 6500)
    for case, documents in {"pages": pages, "file": [damage(text, random.Random(SEED))]}.items():
        true, theirs, starts = [], [], (0, 0)
        for *sides, beads in documents:
            for into, new in ((true, beads), (theirs, gale_church_beads(*sides))):
                into += [
                    tuple(tuple(k + s for k in ks) for ks, s in zip(bead, starts, strict=True))
                    for bead in new
                ]
            starts = [start + len(side) for start, side in zip(starts, sides, strict=True)]
        print(f"\n{case}, {len(true)} beads: Gale-Church F1 {f1(theirs, true):.3f}")
        sources, targets, _ = zip(*documents, strict=True)
        for name, links in web.lexicons.items():
            score = f1(beads_of(align_documents(sources, targets, links)), true)
            print(f"{case}, {name}: F1 {score:.3f}")
            assert score >= 0.95 and score > f1(theirs, true)


def test_cleaning(web, data):
    rng, pairs = random.Random(SEED), real_pairs(data, "medical/medline-abstracts", 7000, 12000)
    wrong = {i: (pairs[i][0], pairs[i - rng.choice([1, 50])][1]) for i in range(0, len(pairs), 10)}
    good = {pair for i, pair in enumerate(pairs) if i not in wrong}
    kept = set(clean_pairs([wrong.get(i, p) for i, p in enumerate(pairs)], "fr", "en").pairs)

    def words(some):
        return {word for pair in some for word in tokenize(pair[0])}

    caught = 1 - len(kept & set(wrong.values())) / len(wrong)
    spared, vocabulary = len(kept & good) / len(good), len(words(kept & good)) / len(words(good))
    print(
        f"\ncleaning: caught {caught:.3f}; kept {spared:.3f}, with {vocabulary:.3f} of their words"
    )
    assert caught > 0.9 and spared > 0.95 and vocabulary > 0.97


def test_the_harvest_trains_a_better_system(web, whole, data, clir):
    def run(*arguments, into=None):
        done = clir("corpus", *arguments, cwd=web.folder)
        if into:
            (web.folder / into).write_text(done.stdout, encoding="utf-8")

    both, lexicon = ("--source", "fr", "--target", "en"), ("--translator", "general")
    budget = ("--pages", len(web.site.pages) // 2, "--depth", 99, "--delay", 0)
    run("crawl", web.server.url, "--terms", "terms.tsv", *budget, "--out", "half")
    for name in ("half", whole.name):
        run("pair", name, *both, *lexicon, "--out", f"{name}-pairs")
        run("align", f"{name}-pairs/fr", f"{name}-pairs/en", *lexicon, into="aligned.tsv")
        run("clean", "aligned.tsv", *both, *lexicon, into=f"{name}.tsv")
    for name, medical_only in (("medical.tsv", True), ("all.tsv", False)):
        rows = (f"{s}\t{t}\n" for s, t in web.site.true_pairs(medical_only))
        (web.folder / name).write_text("".join(rows), encoding="utf-8")
    held_out = list(read_parallel(sorted(data.glob("tuning/fr/sentences.*")), "fr", "en"))
    references = [" ".join(tokenize(target)) for _, target in held_out]

    def bleu(name=None):
        system = web.folder / ("adapted" if name else "general")
        added = list(read_parallel(web.folder / name, "fr", "en")) if name else []
        assert set(chain(*added)).isdisjoint(chain(*held_out))
        if name:
            train_translator("fr", "en", [*web.general, web.folder / name], system)
        decoder = open_decoder(system, weights="sentence")
        best = (decoder.translate_tokens(tokenize(s), 1).hypotheses[0].text for s, _ in held_out)
        score = corpus_bleu(list(best), [references], tokenize="none", force=True).score
        print(f"\ngeneral and {name} ({len(added)} pairs): BLEU {score:.2f}")
        return score

    base = bleu()
    gains = {name: bleu(f"{name}.tsv") - base for name in ("half", "medical", "whole", "all")}
    # Each harvest against the true pairs that it seeks: a focused crawl leaves out the news.
    for harvest, true in (("half", "medical"), ("whole", "all")):
        print(f"{harvest}: {gains[harvest] / gains[true]:.3f} of the gain of {true}")
        assert gains[true] > 1 and gains[harvest] >= 0.9 * gains[true]
