"""The coefficients that weigh one kind of evidence against another, for all languages.

A candidate translation weighs exp(Σ coefficient × feature), and "none of these" weighs 1.
"""

from typing import NamedTuple


class Weights(NamedTuple):
    # A sense of a word in the parallel text
    sense_forward: float = 1.0  # ln p(target | source)
    sense_backward: float = 0.33  # ln p(source | target), the mean over the target's words
    sense_lexicon: float = 0.09  # ln of the lexicon's share in p, against the phrase table's
    sense_words: float = 0.65  # for each word after the first
    sense_identical: float = 1.16  # the target is spelt like the source
    sense_fragment: float = -0.77  # one word, where the source mostly needs several
    # The senses of the word itself
    own: float = 2.65
    own_count: float = -0.31  # ln of its count
    # The senses of another form of the word
    form: float = 1.41
    form_cost: float = -1.22
    form_kept: float = 1.35  # ln of the length of the shared stem
    # Failing that, the senses of a word that starts alike
    kin: float = 0.5
    kin_shared: float = 2.0  # ln of the number of letters shared
    kin_dropped: float = -0.5  # for each further letter of this word
    kin_added: float = -0.3  # and of that one
    # The senses of a word that a compound's part is, but for its linking letters
    link: float = 3.47
    link_cost: float = -0.42
    # The senses of a word that is one typing error away
    typo: float = -0.32
    typo_count: float = 0.23
    typo_length: float = 2.17  # ln of the length
    # A target word with a like spelling
    cognate: float = 1.35
    cognate_cost: float = -0.44
    cognate_length: float = 4.86
    cognate_rate: float = -0.9  # the cost for each letter
    cognate_shorter: float = -2.64  # ln of how many times shorter it is than the word
    # A synonym of one of the best candidates, as a share of that candidate's weight
    synonym: float = -2.16
    synonym_forward: float = 0.32
    synonym_backward: float = 0.6
    synonym_likeness: float = 3.69
    # Two words written as one, as a share of their weight
    joined: float = -0.13
    # The word as it stands
    copy: float = 1.95
    copy_length: float = -1.49
    copy_count: float = -1.64
    # Any candidate, in the collection
    unused: float = -2.23  # no document has it
    use: float = 0.32  # ln of its relative frequency
    # Reading the word as a compound
    split: float = 3.63
    split_cost: float = -0.78
    split_parts: float = -1.16  # for each part after the second
    split_belief: float = 1.95  # Σ ln of the belief that a part is translated
    split_length: float = 2.24  # Σ ln of a part's length
    split_use: float = 0.18  # Σ ln of a part's count
    split_count: float = -0.96  # ln of the whole word's count


WEIGHTS = Weights()
