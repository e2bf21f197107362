"""Learn everything that recovery needs from a trained system's lexicon and phrase tables."""

from collections import Counter

import numpy as np

from clir.text.analyzer import STOP_WORDS
from clir.text.normalize import stemmer
from clir.translate.arrays import read_only
from clir.translate.recover.cognates import learn_cognate_rules
from clir.translate.recover.endings import learn_ending_rules
from clir.translate.recover.linking_letters import learn_link_rules
from clir.translate.recover.lists import list_arrays
from clir.translate.recover.recovery import PREFIX
from clir.translate.recover.rules import Costs, compile_rules
from clir.translate.recover.senses import Senses, collect_senses
from clir.translate.recover.spelling import BARE_COST, accent_rules, also_bare, typo_rules
from clir.translate.recover.synonyms import Synonyms, collect_synonyms
from clir.translate.recover.trie import build_trie, is_plain_word
from clir.translate.recover.weights import WEIGHTS
from clir.translate.system import System
from clir.translate.vocabulary import UNKNOWN

_MOST_LETTERS = 64
_LEAST_LETTER_SHARE = 2e-5
_SCRAP_COUNT = 2
_LONGEST_SCRAP = 5
_LAST_PART_COST = 1.5
_TRUSTED_PROBABILITY = 0.25


def train_recovery(system: System, target_counts: np.ndarray) -> dict[str, np.ndarray]:
    """The arrays for `System.extras`. `target_counts` include the monolingual text."""
    source_words, target_words = system.source.words(), system.target.words()
    senses, synonyms = collect(system, source_words, target_words)
    arrays: dict[str, np.ndarray] = {}
    for name, rows in ("senses", senses), ("synonyms", synonyms):
        arrays |= list_arrays(name, rows.source, rows.target, rows.weigh(WEIGHTS), system.target)

    known = _known_words(senses, source_words, system.lexicon.source_counts)
    words = [source_words[number] for number in known]
    arrays["source_trie"] = build_trie(words, np.array(known))
    counts = system.lexicon.source_counts[known]
    arrays["plain_share"] = np.array(
        [counts @ list(map(str.isascii, words)) / max(counts.sum(), 1)]
    )
    plain = [n for n in np.flatnonzero(target_counts).tolist() if is_plain_word(target_words[n])]
    arrays["target_trie"] = build_trie([target_words[n] for n in plain], np.array(plain))
    arrays["target_shares"] = np.zeros(len(target_words), np.float32)
    arrays["target_shares"][: len(target_counts)] = target_counts / max(target_counts.sum(), 1)

    translations = _best_translations(senses, known, source_words, target_words)
    learned = _learn_rules(translations, _alphabet(words), system.target_language)
    for name, costs in learned.items():
        rules = compile_rules(costs)
        arrays |= {f"{name}_{field}": array for field, array in rules._asdict().items()}
    return {PREFIX + name: read_only(array) for name, array in arrays.items()}


def collect(
    system: System, source_words: list[str], target_words: list[str]
) -> tuple[Senses, Synonyms]:
    stop_words = STOP_WORDS if system.target_language == "en" else frozenset()
    marks = np.array([not word[0].isalnum() for word in target_words])
    no_term = marks | np.array([word in stop_words for word in target_words])
    target_ids = {word: number for number, word in enumerate(target_words)}
    identical_ids = np.array([target_ids.get(word, UNKNOWN) for word in source_words])
    senses = collect_senses(system.lexicon, system.tables, no_term, identical_ids, WEIGHTS)
    senses = senses.take(~marks[senses.target[:, 0]])
    counts, terms = system.lexicon.source_counts, system.term_keys
    return senses, collect_synonyms(senses, counts, target_words, terms, no_term, WEIGHTS)


def _known_words(senses: Senses, words: list[str], counts: np.ndarray) -> list[int]:
    """The source words that rules may lead to, in alphabetical order.

    Short, rare words that translate as themselves are left out. They are fragments from
    dictionaries, such as `ning`, and would match inside many words.
    """
    numbers, firsts = np.unique(senses.source, return_index=True)
    doubtful = senses.identical[firsts] & (counts[numbers] <= _SCRAP_COUNT)
    known = [
        number
        for number, scrap in zip(numbers.tolist(), doubtful.tolist(), strict=True)
        if is_plain_word(words[number]) and not (scrap and len(words[number]) <= _LONGEST_SCRAP)
    ]
    return sorted(known, key=words.__getitem__)


def _best_translations(
    senses: Senses, known: list[int], source_words: list[str], target_words: list[str]
) -> dict[str, list[str]]:
    """For the words whose best sense is clear enough to learn from, in the order of `known`."""
    best = senses.take(np.searchsorted(senses.source, known))
    best = best.take(
        (best.phrase >= _TRUSTED_PROBABILITY) & (best.fragment < best.phrase) & ~best.identical
    )
    return {
        source_words[number]: [target_words[word] for word in target if word != UNKNOWN]
        for number, target in zip(best.source.tolist(), best.target.tolist(), strict=True)
    }


def _learn_rules(
    translations: dict[str, list[str]], alphabet: str, target_language: str
) -> dict[str, Costs]:
    stem = stemmer(target_language)
    stems = {word: stem(word) for word in {word for ws in translations.values() for word in ws}}
    meanings = {word: tuple(map(stems.__getitem__, ws)) for word, ws in translations.items()}
    pairs = ((word, ws[0]) for word, ws in translations.items() if len(ws) == 1)
    forms = {**accent_rules(alphabet, BARE_COST), **also_bare(learn_ending_rules(meanings))}
    close = {rule: cost for rule, cost in forms.items() if cost <= _LAST_PART_COST}
    return {
        "accents": accent_rules(alphabet),
        "typos": typo_rules(alphabet),
        "forms": forms,
        "parts": {**close, **learn_link_rules(meanings, alphabet)},
        "cognates": also_bare(learn_cognate_rules(pairs, alphabet)),
    }


def _alphabet(words: list[str]) -> str:
    """The language's own letters, without those of a few foreign names."""
    counts = Counter("".join(words[:: 1 + len(words) // 100_000]))
    least = _LEAST_LETTER_SHARE * counts.total()
    return "".join(letter for letter, n in counts.most_common(_MOST_LETTERS) if n >= least)
