"""The coefficients that weigh one kind of evidence against another, for all languages.

A candidate translation weighs exp(Σ coefficient × feature), and "none of these" weighs 1.
"""

from typing import NamedTuple


class Weights(NamedTuple):
    # A sense of a word in the parallel text
    sense_forward: float = 0.78  # ln p(target | source)
    sense_backward: float = 0.34  # ln p(source | target), the mean over the target's words
    sense_lexicon: float = -1.02  # ln of the lexicon's share in p, against the phrase table's
    sense_words: float = -0.3  # for each word after the first
    sense_identical: float = 1.09  # the target is spelt like the source
    sense_fragment: float = -1.5  # one word, where the source mostly needs several
    # The senses of the word itself
    own: float = 3.55
    own_count: float = -0.43  # ln of its count
    # The senses of another form of the word
    form: float = 2.02
    form_cost: float = -1.7
    form_count: float = 0.0
    form_kept: float = 1.54  # ln of the length of the shared stem
    # The senses of a word that is one typing error away
    typo: float = -0.08
    typo_count: float = 0.37
    typo_length: float = 1.98  # ln of the length
    # A target word with a like spelling
    cognate: float = 1.5
    cognate_cost: float = -0.54
    cognate_length: float = 5.0
    cognate_rate: float = -1.0  # the cost for each letter
    cognate_use: float = -0.06
    # A synonym of one of the best candidates, as a share of that candidate's weight
    synonym: float = -1.5
    synonym_forward: float = 0.5
    synonym_backward: float = 0.3
    synonym_likeness: float = 2.0
    # Two words written as one, as a share of their weight
    joined: float = 0.0
    # The word as it stands
    copy: float = 2.84
    copy_length: float = -1.47
    copy_count: float = -1.33
    # Any candidate, in the collection
    unused: float = -2.12  # no document has it
    use: float = 0.32  # ln of its relative frequency
    # Reading the word as a compound
    split: float = 3.0
    split_cost: float = -0.5
    split_parts: float = -1.5  # for each part after the second
    split_belief: float = 2.3  # Σ ln of the belief that a part is translated
    split_length: float = 2.44  # Σ ln of a part's length
    split_agreement: float = 1.0  # the whole word's translations hold those of its parts
    split_count: float = -1.0  # ln of the whole word's count


WEIGHTS = Weights()
