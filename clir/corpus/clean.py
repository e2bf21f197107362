"""Filters for parallel text. Each removes only pairs that are clearly bad, so unusual ones stay."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from clir.corpus.affinity import WordLinks
from clir.corpus.bitext import Bitext
from clir.errors import InputError, import_extra
from clir.formats.languages import language_code
from clir.formats.tables import one_line, to_text
from clir.runtime.progress import stage, track
from clir.text.tokenizer import tokenize

Pair = tuple[str, str]

RULES = ("duplicate", "untranslated", "length", "language", "numbers", "alignment")
LONGEST_NAME = 4  # words; a term or name may be the same in both languages
RATIO = 2.5
SLACK = 20  # characters added to both lengths: an abbreviation translates a long term
LOWEST_SCORE = -3.0
FEWEST_PAIRS = 200  # to learn a lexicon or a ratio of lengths from
EXAMPLES = 3

_THOUSANDS = re.compile(r"(?<=\d)[ ,.'](?=\d{3}(?!\d))")
_DIGITS = re.compile(r"\d+")


class Removal(NamedTuple):
    """What one rule removed, and the words that no remaining pair has, the commonest first."""

    rule: str
    pairs: list[Pair]
    source_words: list[str]
    target_words: list[str]


class Cleaned(NamedTuple):
    pairs: list[Pair]
    removals: list[Removal]
    vocabulary: tuple[int, int]  # distinct source and target words at the start

    def report(self) -> str:
        counts = [[len(part) for part in removal[1:]] for removal in self.removals]
        start = [len(self.pairs) + sum(row[0] for row in counts), *self.vocabulary]
        left = [total - sum(row[k] for row in counts) for k, total in enumerate(start)]
        rows: list[list[object]] = [["read", *start, ""]]
        for removal, row in zip(self.removals, counts, strict=True):
            examples = removal.source_words[:EXAMPLES] + removal.target_words[:EXAMPLES]
            rows.append(
                [removal.rule, *(-count for count in row), " ".join(w[:20] for w in examples)]
            )
        shares = [f"{n / max(total, 1):.1%}" for n, total in zip(left, start, strict=True)]
        rows += [["kept", *left, ""], ["", *shares, ""]]
        return to_text(["", "Pairs", "Source words", "Target words", "Lost, for example"], rows)


def clean_pairs(
    pairs: Iterable[Pair],
    source: str,
    target: str,
    links: WordLinks | None = None,
    *,
    skip: Collection[str] = (),
    ratio: float = RATIO,
    lowest_score: float = LOWEST_SCORE,
) -> Cleaned:
    """Apply the `RULES` in order. A pair is counted under the first that removes it."""
    if unknown := set(skip) - set(RULES):
        raise InputError(f"there is no rule {min(unknown)!r}; the rules are {', '.join(RULES)}")
    tests: dict[str, Callable[[Sequence[Pair]], Iterable[bool]]] = {
        "duplicate": _repeated,
        "untranslated": lambda pairs: map(_is_copy, pairs),
        "length": lambda pairs: _lopsided(pairs, ratio),
        "numbers": lambda pairs: map(_numbers_differ, pairs),
        "alignment": lambda pairs: _alignment_scores(pairs, links) < lowest_score,
    }
    if "language" not in skip:
        tests["language"] = _language_test(language_code(source), language_code(target))
    kept = [(one_line(left), one_line(right)) for left, right in track(pairs, "Pairs read")]
    if not (kept := [pair for pair in kept if all(pair)]):
        raise InputError("there are no sentence pairs to clean")
    words = [_words(kept, side) for side in (0, 1)]
    vocabulary, removals = (len(words[0]), len(words[1])), []
    for rule in (rule for rule in RULES if rule not in skip):
        with stage(f"Rule: {rule}"):
            verdicts = list(track(tests[rule](kept) if kept else (), "Pairs", len(kept)))
        removed = [pair for pair, bad in zip(kept, verdicts, strict=True) if bad]
        kept = [pair for pair, bad in zip(kept, verdicts, strict=True) if not bad]
        lost = []
        for side, counts in enumerate(words):
            gone = _words(removed, side)
            counts.subtract(gone)
            lost.append([word for word, _ in gone.most_common() if not counts[word]])
        removals.append(Removal(rule, removed, *lost))
    return Cleaned(kept, removals, vocabulary)


def _words(pairs: Sequence[Pair], side: int) -> Counter[str]:
    return Counter(word for pair in pairs for word in tokenize(pair[side]) if word[0].isalpha())


def _repeated(pairs: Sequence[Pair]) -> Iterator[bool]:
    seen: set[Pair] = set()
    for pair in pairs:
        yield pair in seen
        seen.add(pair)


def _is_copy(pair: Pair) -> bool:
    left, right = ([word for word in side.lower().split() if word.isalpha()] for side in pair)
    return len(left) > LONGEST_NAME and left == right


def _lopsided(pairs: Sequence[Pair], most: float) -> Iterator[bool]:
    usual = median(len(t) / len(s) for s, t in pairs) if len(pairs) >= FEWEST_PAIRS else 1
    for source, target in pairs:
        yield not 1 / most <= (len(target) + SLACK) / (len(source) * usual + SLACK) <= most


def _language_test(source: str, target: str) -> Callable[[Sequence[Pair]], Iterable[bool]]:
    language = import_extra("clir.corpus.language", "corpus")
    for code in (source, target):
        if not language.is_identifiable(code):
            raise InputError(f"the language {code!r} cannot be identified; add --skip language")
    other = language.other_language
    return lambda pairs: (bool(other(s, source) or other(t, target)) for s, t in pairs)


def _numbers_differ(pair: Pair) -> bool:
    """True if each side has a number that the other lacks. One alone may be spelt in words."""

    def differ(texts: Iterable[str]) -> bool:
        left, right = ({_plain(digits) for digits in _DIGITS.findall(text)} for text in texts)
        return bool(left - right and right - left)

    return differ(pair) and differ(_THOUSANDS.sub("", side) for side in pair)


def _plain(digits: str) -> str:
    return "".join(str(int(digit)) for digit in digits).lstrip("0")


def _alignment_scores(pairs: Sequence[Pair], links: WordLinks | None) -> np.ndarray:
    bitext = Bitext([pair[0] for pair in pairs], [pair[1] for pair in pairs], links)
    if len(pairs) >= FEWEST_PAIRS:
        bitext.learn_pairs(np.arange(len(pairs)).repeat(2).reshape(-1, 2))
    return bitext.line_scores()
