"""From a source word's alternatives to groups of terms that pool their tf and df."""

from collections.abc import Sequence, Set

from clir.query import Group
from clir.retrieval import Retriever
from clir.translation import SourceWord

LEAST_SHARE = 0.04
LEAST_WEIGHT = 0.02
# A word counts a little less when all its alternatives are guesses.
TRUST_POWER = 0.3


def group_alternatives(
    words: Sequence[SourceWord], retriever: Retriever, ignored: Set[str]
) -> dict[int, list[Group]]:
    """By position: a group for each word, and more where its alternatives have several terms.

    `breast cancer` must count as two terms, so the rarest term of each alternative goes to the
    word's first group, the next rarest to its second, and so on. Probability that falls on stop
    words lowers the weight; probability on words that the collection lacks is shared out.
    """

    def analyse(text: str) -> list[str]:
        return [term for term in retriever.analyzer.terms(text) if term not in ignored]

    analysed = [[analyse(option.text) for option in word.alternatives] for word in words]
    distinct = list({term for options in analysed for terms in options for term in terms})
    frequencies = retriever.document_frequencies(retriever.term_numbers(distinct))
    documents = dict(zip(distinct, frequencies.tolist(), strict=True))
    groups: dict[int, list[Group]] = {}
    for word, options in zip(words, analysed, strict=True):
        slots: list[dict[str, float]] = []
        total = 0.0
        for option, terms in zip(word.alternatives, options, strict=True):
            found = sorted(filter(documents.__getitem__, terms), key=documents.__getitem__)
            if found or not terms:
                total += option.probability
            slots += [{} for _ in found[len(slots) :]]
            for slot, term in zip(slots, found, strict=False):
                slot[term] = slot.get(term, 0.0) + option.probability
        trust = word.weight * sum(option.probability for option in word.alternatives) ** TRUST_POWER
        for slot in slots:
            mass = sum(slot.values())
            if mass > 0 and (weight := trust * mass / total) >= LEAST_WEIGHT:
                shares = {term: p / mass for term, p in slot.items() if p >= LEAST_SHARE * mass}
                if shares:
                    groups.setdefault(word.position, []).append(Group(weight, shares))
    return groups
