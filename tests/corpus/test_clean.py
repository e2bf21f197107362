import subprocess
import sys

import pytest

from clir.corpus.clean import RULES, clean_pairs
from clir.errors import InputError
from clir.text.tokenizer import tokenize
from tests.corpus.test_align import invented

BAD = {
    "untranslated": ("Please read the whole leaflet first.",) * 2,
    "length": (
        "Oui.",
        "Ask your doctor or pharmacist before you take this medicine with any other.",
    ),
    "language": (
        "Bitte lesen sie die gesamte Packungsbeilage, bevor sie mit der Einnahme beginnen.",
        "Please read the whole leaflet before you start taking this medicine.",
    ),
    "numbers": ("Prenez 20 mg par jour.", "Take 200 mg a day."),
}
UNUSUAL = [
    ("Helicobacter pylori", "Helicobacter pylori"),
    ("IRM", "magnetic resonance imaging"),
    ("orgelet", "stye"),
    ("Prenez 2,5 mg, soit 1 000 UI.", "Take 2.5 mg, or 1000 IU."),
    ("Prenez deux comprimés.", "Take 2 tablets."),
    ("Vu le 03/04/2020.", "Seen on 4/3/2020."),
]


def test_each_rule_removes_its_fault_and_unusual_pairs_stay(sample):
    cleaned = clean_pairs([*sample, *UNUSUAL, sample[0], *BAD.values()], "fr", "en")
    removed = {removal.rule: removal.pairs for removal in cleaned.removals}
    assert removed["duplicate"] == [sample[0]]
    assert {rule: removed[rule] for rule in BAD} == {rule: [pair] for rule, pair in BAD.items()}
    assert cleaned.pairs[-len(UNUSUAL) :] == UNUSUAL and len(removed["alignment"]) <= 2


def test_lost_words_add_up(sample):
    pairs = [*sample, *BAD.values()]
    cleaned = clean_pairs(pairs, "fr", "en")
    before, after = (
        {word for source, _ in some for word in tokenize(source) if word[0].isalpha()}
        for some in (pairs, cleaned.pairs)
    )
    lost = [word for removal in cleaned.removals for word in removal.source_words]
    assert sorted(lost) == sorted(before - after) and "packungsbeilage" in lost
    assert cleaned.report().splitlines()[-2].split()[:3] == [
        "kept",
        str(len(cleaned.pairs)),
        str(len(after)),
    ]


def test_misaligned_pairs_go():
    pairs = invented(1000, lengths=(12, 14))[0]
    wrong = [(pairs[n][0], pairs[n + 1][1]) for n in range(0, 100, 2)]
    kept = clean_pairs(wrong + pairs[100:], "fr", "el", skip=["language"]).pairs
    assert kept[-900:] == pairs[100:] and len(kept) - 900 <= len(wrong) / 10


def test_a_translation_memory(clir, tmp_path):
    units = "".join(
        f'<tu><tuv xml:lang="en-GB"><seg>{en}</seg></tuv>'
        f'<tuv xml:lang="fr"><seg>{fr}</seg></tuv></tu>'
        for fr, en in [("le\n\tfoie", "the liver"), BAD["numbers"]]
    )
    (tmp_path / "a.tmx").write_text(f"<tmx><body>{units}</body></tmx>", encoding="utf-8")
    command = "corpus", "clean", "a.tmx", "--source", "fr", "--target", "en", "--removed", "out.tsv"
    assert clir(*command, cwd=tmp_path).stdout == "le foie\tthe liver\n"
    assert "exists already" in clir(*command, cwd=tmp_path, fails=True).stderr
    assert (tmp_path / "out.tsv").read_text() == "\t".join([*BAD["numbers"], "numbers\n"])


def test_bad_settings():
    with pytest.raises(InputError, match=", ".join(RULES)):
        clean_pairs(UNUSUAL, "fr", "en", skip=["ratio"])
    with pytest.raises(InputError, match="--skip language"):
        clean_pairs(UNUSUAL, "xx", "en")


def test_without_the_extra(tmp_path):
    absent = dict.fromkeys(["trafilatura", "protego", "py3langid", "datasketch", "urllib3"])
    program = f"import sys; sys.modules.update({absent}); from clir.cli.main import main; main()"
    (tmp_path / "a").write_text("foie\tliver\n")

    def run(arguments):
        command = [sys.executable, "-c", program, "corpus", *arguments.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    for arguments in ("crawl --warc a --out b", "clean a --source fr --target en"):
        assert run(arguments).stderr.endswith("pip install '.[corpus]'\n")
    assert run("align a a").stdout == "foie liver\tfoie liver\n"
