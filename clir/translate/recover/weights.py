"""The coefficients that weigh one kind of evidence against another, for all languages.

A candidate translation weighs exp(Σ coefficient × feature), and "none of these" weighs 1.
"""

from typing import NamedTuple


class Weights(NamedTuple):
    # A sense of a word in the parallel text
    sense_forward: float = 1.0  # ln p(target | source)
    sense_backward: float = 0.3  # ln p(source | target), the mean over the target's words
    sense_lexicon: float = -1.0  # ln of the lexicon's share in p, against the phrase table's
    sense_words: float = -0.5  # for each word after the first
    sense_identical: float = -0.5  # the target is spelt like the source
    # The senses of the word itself
    own: float = 1.5
    own_count: float = 0.3  # ln of its count
    # The senses of another form of the word
    form: float = 0.5
    form_cost: float = -1.0
    form_count: float = 0.2
    form_kept: float = 1.0  # ln of the length of the shared stem
    # The senses of a word that is one typing error away
    typo: float = -2.0
    typo_count: float = 0.3
    typo_length: float = 2.0  # ln of the length
    # A target word with a like spelling
    cognate: float = 3.0
    cognate_cost: float = -0.7
    cognate_length: float = 3.0
    cognate_use: float = 0.0
    # The word as it stands
    copy: float = 0.0
    copy_length: float = 1.0
    copy_count: float = -0.3
    # Any candidate, in the collection
    unused: float = -1.5  # no document has it
    use: float = 0.1  # ln of its relative frequency
    # Reading the word as a compound
    split: float = 2.0
    split_cost: float = -0.7
    split_parts: float = -1.5  # for each part after the second
    split_belief: float = 1.5  # Σ ln of the belief that a part is translated
    split_length: float = 2.0  # Σ ln of a part's length
    split_count: float = -0.3  # ln of the whole word's count


WEIGHTS = Weights()
