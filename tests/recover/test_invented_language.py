"""Nothing about a language is built in: the rules of an invented one are learned from its text."""

import random
from typing import NamedTuple

import numpy as np
import pytest

from clir.translate.recover.cognates import learn_cognate_rules
from clir.translate.recover.recovery import Recovery
from clir.translate.recover.rules import compile_rules
from clir.translate.recover.trie import build_trie
from clir.translate.train import train_translator
from clir.translation import RECOVERY_METHODS

ENDINGS = ["a", "umi", "ovek"]
LINK = "zu"


class Language(NamedTuple):
    system: object
    stems: list
    meanings: list
    loans: list


def invent(chance, consonants, syllables, count):
    words = (
        "".join(chance.choice(consonants) + chance.choice("aeio") for _ in range(syllables))
        + chance.choice(consonants)
        for _ in range(2 * count)
    )
    return list(dict.fromkeys(words))[:count]


def borrowed(english):
    return english.replace("c", "kh").replace("t", "þ").removesuffix("ism") + "ysmo"


@pytest.fixture(scope="module")
def language(tmp_path_factory):
    """The last ten stems are seen with one ending only, and the last ten loans never."""
    chance = random.Random(0)
    stems, meanings = invent(chance, "bdgjvž", 3, 210), invent(chance, "fhmprw", 2, 210)
    loans = [word + "ism" for word in invent(chance, "clnrtm", 3, 710)]
    pairs = [(stem + ENDINGS[0], meaning) for stem, meaning in zip(stems, meanings, strict=True)]
    pairs += [(stems[i] + ending, meanings[i]) for i in range(200) for ending in ENDINGS[1:]]
    pairs += [(borrowed(loan), loan) for loan in loans[:-10]]
    for _ in range(300):
        i, j = chance.sample(range(200), 2)
        pairs.append((f"{stems[i]}{LINK}{stems[j]}a", f"{meanings[i]} {meanings[j]}"))
    folder = tmp_path_factory.mktemp("invented")
    (folder / "text.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in pairs), "utf-8")
    system = train_translator("xx", "en", [folder / "text.tsv"], folder / "system")
    return Language(system, stems, meanings, loans)


def questions(language):
    """For each method, words that only it can translate, with their translations."""
    stems, meanings = language.stems[200:], language.meanings[200:]
    known = list(zip(stems, meanings, strict=True))
    return {
        "stem": [(stem + "ovek", meaning) for stem, meaning in known],
        "cognate": [(borrowed(loan), loan) for loan in language.loans[-10:]],
        "typo": [(s[1] + s[0] + s[2:] + "a", meaning) for s, meaning in known],
        "compound": [
            (f"{first}{LINK}{second}umi", f"{one} {two}")
            for (first, one), (second, two) in zip(known, known[::-1], strict=True)
        ],
    }


def recovery_of(language, without=frozenset()):
    words = sorted(language.meanings + language.loans)
    return Recovery(language.system, lambda: (words, np.full(len(words), 3)), without)


def best(recovery, word):
    option = max(recovery.options([word]), key=lambda option: option.score, default=None)
    return option and " ".join(option.words)


@pytest.mark.parametrize("method", sorted(RECOVERY_METHODS - {"accents"}))
def test_each_method_translates_what_the_others_cannot(language, method):
    whole, ablated = recovery_of(language), recovery_of(language, {method})
    words, translations = zip(*questions(language)[method], strict=True)
    assert tuple(best(whole, word) for word in words) == translations
    assert sum(best(ablated, word) == text for word, text in questions(language)[method]) <= 2


def test_accents_come_back(language):
    words = [stem + "a" for stem in language.stems if "ž" in stem]
    bare = [word.replace("ž", "z") for word in words]
    assert recovery_of(language).respell(bare) == words
    assert recovery_of(language, {"accents"}).respell(bare) == bare


def test_a_part_of_a_compound_may_be_a_cognate(language):
    for loan, stem, meaning in zip(
        language.loans[-10:], language.stems, language.meanings, strict=False
    ):
        assert best(recovery_of(language), f"{stem}{LINK}{borrowed(loan)}") == f"{meaning} {loan}"


def test_cognates_come_from_the_collection(language):
    word = borrowed(language.loans[-1])
    assert best(Recovery(language.system), word) != language.loans[-1]
    assert best(recovery_of(language), word) == language.loans[-1]


def test_cognates_are_learned_across_scripts():
    chance = random.Random(1)
    cyrillic = str.maketrans("aeioclnrtms", "аеиоклнртмс")
    loans = invent(chance, "clnrtm", 3, 620)
    loans = [word[chance.randrange(2) :] for word in loans]  # vowels start words too
    native = zip(invent(chance, "clnrtm", 2, 600), invent(chance, "clnrtm", 3, 600), strict=True)
    pairs = [
        (a.translate(cyrillic), b) for a, b in [*zip(loans, loans[:600], strict=False), *native]
    ]
    rules = compile_rules(learn_cognate_rules(pairs, "аеиоклнртм"))
    trie = build_trie(loans[600:])
    for number, loan in enumerate(loans[600:]):
        matches = rules.rewrite(loan.translate(cyrillic), trie, 8.0)
        assert min(matches, key=lambda match: match[4])[3] == number
