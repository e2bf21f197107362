"""Gives lower-case tokens back their capitals and hyphens.

A word gets the case that it most often has in mid-sentence. Two words are joined if the first is
usually followed by a hyphen, or the second usually follows one. Bigrams that break these rules are
stored as exceptions.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from clir.text.tokenizer import tokenize_surface
from clir.translate.adapt.stored import Arrays, group, nest
from clir.translate.arrays import best_within, pack, unpack
from clir.translate.corpus import encode_text
from clir.translate.vocabulary import UNKNOWN, Vocabulary, WordIds

BEFORE_CAPITAL = (".", "!", "?", ":", '"', "¿", "¡")
CAPITALISES_NOUNS = frozenset({"de"})
WEAK = 0.01  # the weight of a sentence-initial occurrence, whose capital says little


def train_recaser(lines: Iterable[str], vocabulary: Vocabulary, language: str) -> Arrays:
    """Arrays for a system's extras, from cased text in its target language."""
    surface_ids, form_ids = WordIds(), WordIds()
    text = encode_text(lines, surface_ids, tokenize_surface)
    surfaces = surface_ids.words()
    bare = [_bare(surface) for surface in surfaces]
    words = vocabulary.ids(form.lower() for form in bare)[text.words]
    hyphen = np.array([a != b for a, b in zip(surfaces, bare, strict=True)])[text.words]

    def forms_of(spellings: Iterable[str]) -> np.ndarray:
        return np.array([0 if s == s.lower() else form_ids[s] for s in spellings], np.int32)

    initial = np.roll(np.array([s in BEFORE_CAPITAL for s in surfaces])[text.words], 1)
    initial[text.offsets[:-1][np.diff(text.offsets) > 0]] = True
    forms = forms_of(bare)[text.words]
    if language not in CAPITALISES_NOUNS:
        forms[initial] = forms_of(map(_as_inner_word, bare))[text.words[initial]]

    size = len(vocabulary)
    usual = np.zeros(size, np.int32)
    seen, choice, _ = _majority(words, forms, np.where(initial, WEAK, 1))
    usual[seen] = choice
    counts, joined = np.bincount(words, minlength=size) + 1, np.roll(hyphen, 1)
    joins_next = 2 * np.bincount(words, hyphen, size) > counts
    joins_previous = 2 * np.bincount(words, joined, size) > counts
    usual[UNKNOWN] = joins_next[UNKNOWN] = joins_previous[UNKNOWN] = 0

    inner = np.flatnonzero(~initial & (words != UNKNOWN))
    pairs, numbers = np.unique(pack(words[inner - 1], words[inner]), return_inverse=True)
    _, pair_forms, support = _majority(numbers, forms[inner], np.ones(len(inner)))
    first, second = unpack(pairs)
    pair_forms = np.where(support > 1, pair_forms, usual[second])
    pair_joined = 2 * np.bincount(numbers, joined[inner]) > np.bincount(numbers)
    odd = (pair_forms != usual[second]) | (
        pair_joined != joins_next[first] | joins_previous[second]
    )
    arrays = {
        "usual": usual,
        "joins_next": joins_next,
        "joins_previous": joins_previous,
        "pairs": pairs[odd],
        "pair_forms": pair_forms[odd],
        "pair_joined": pair_joined[odd],
    }
    return nest("recaser", arrays | nest("forms", form_ids.freeze().arrays))


def _majority(
    groups: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The groups that occur, in order; the heaviest label of each; and its weight."""
    keys, numbers = np.unique(pack(groups, labels), return_inverse=True)
    groups, labels = unpack(keys)
    totals = np.bincount(numbers, weights)
    best = best_within(groups, totals, 1)
    return groups[best], labels[best], totals[best]


def _bare(surface: str) -> str:
    return surface.removesuffix("-") or surface


def _as_inner_word(form: str) -> str:
    return form.lower() if form[1:] == form[1:].lower() and not form[1:2].isdigit() else form


class Recaser:
    """Without trained arrays, it only copies capitals and hyphens from the source."""

    def __init__(self, vocabulary: Vocabulary, extras: Arrays) -> None:
        self._vocabulary, self._arrays = vocabulary, group("recaser", extras)
        self._forms = Vocabulary(group("forms", self._arrays)) if self._arrays else None

    def recase(self, words: Sequence[str], source: Sequence[str]) -> list[str]:
        """Tokens as `tokenize_surface` gives them; `source` is the input in that form."""
        ids = [self._vocabulary.id(word) if self._forms else UNKNOWN for word in words]
        copied = {_bare(token).lower(): _bare(token) for token in reversed(source)}
        hyphenated = {
            (token[:-1].lower(), _bare(following).lower())
            for token, following in pairwise(source)
            if token != _bare(token)
        }
        shouted = not any(token != token.upper() for token in source)
        tokens: list[str] = []
        for place, word in enumerate(words):
            form, joined = self._predict(ids[place - 1] if place else UNKNOWN, ids[place], word)
            original = copied.get(word, word)
            is_acronym = len(word) > 1 and _as_inner_word(original) != word and not shouted
            if is_acronym or (ids[place] == UNKNOWN and not shouted):
                form = original
            if place and UNKNOWN in ids[place - 1 : place + 1]:
                joined |= (words[place - 1], word) in hyphenated
            if place and joined and word[0].isalnum() and words[place - 1][-1].isalnum():
                tokens[-1] += "-"
            tokens.append(form)
        return tokens

    def _predict(self, previous: int, current: int, word: str) -> tuple[str, bool]:
        """The word's form, and whether a hyphen comes before it."""
        if self._forms is None:
            return word, False
        arrays, key = self._arrays, previous << 32 | current
        at = arrays["pairs"].searchsorted(key)
        if at < len(arrays["pairs"]) and arrays["pairs"][at] == key:
            form, joined = arrays["pair_forms"][at], arrays["pair_joined"][at]
        else:
            form = arrays["usual"][current]
            joined = arrays["joins_next"][previous] or arrays["joins_previous"][current]
        return self._forms.word(form) if form else word, bool(joined)


def capitalise_as(tokens: list[str], source: Sequence[str]) -> list[str]:
    """Capitalise the first word if the source's is, unless it is one like `pH`."""
    first = next((i for i, token in enumerate(tokens) if token[0].isalnum()), None)
    leading = next((token for token in source if token[0].isalnum()), "")
    if first is None or leading.islower() or not tokens[first].islower():
        return tokens
    return [*tokens[:first], tokens[first][0].upper() + tokens[first][1:], *tokens[first + 1 :]]
