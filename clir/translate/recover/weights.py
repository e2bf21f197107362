"""The coefficients that weigh the methods of recovery against each other, for all languages.

A candidate translation weighs exp(Σ coefficient × feature), and "none of these" weighs 1.
`benchmarks.recovery_fit` gives the values, except that `use`, `form` and `split` were then chosen
by P@10: to a search, a rare right word is worth more than a common one. `prefix` and
`prefix_dropped` are set so that brand names, which the topics lack, keep their spelling.
"""

from typing import NamedTuple


class Weights(NamedTuple):
    # A sense of a word in the parallel text
    sense_forward: float = 0.94  # ln p(target | source)
    sense_backward: float = 0.37  # ln p(source | target), the mean over the target's words
    sense_lexicon: float = 0.38  # ln of the lexicon's share in p, against the phrase table's
    sense_words: float = 0.67  # for each word after the first
    sense_identical: float = 0.43  # the target is spelt like the source
    sense_fragment: float = -0.8  # one word, where the source mostly needs several
    # The senses of the word itself
    own: float = 2.7
    own_count: float = -0.34  # ln of its count
    # The senses of another form of the word
    form: float = 2.2
    form_cost: float = -1.28
    form_kept: float = 1.38  # ln of the length of the shared stem
    # Failing that, the senses of a known word with the same prefix
    prefix: float = 0.3
    prefix_shared: float = 2.8  # ln of the number of letters shared
    prefix_dropped: float = -0.45  # for each further letter of this word
    prefix_added: float = -0.4  # for each further letter of the known word
    # The senses of a compound's part, once its linking letters are removed
    link: float = 3.74
    link_cost: float = -0.52
    # The senses of a word that is one typing error away
    typo: float = -0.43
    typo_count: float = 0.29
    typo_length: float = 2.32  # ln of the length
    # A target word with a similar spelling
    cognate: float = 1.36
    cognate_cost: float = -0.38
    cognate_length: float = 4.03
    cognate_rate: float = -1.32  # the cost for each letter
    cognate_shorter: float = -2.86  # ln of how many times shorter it is than the word
    # A synonym of one of the best candidates, as a share of that candidate's weight
    synonym: float = -3.46
    synonym_forward: float = 0.21
    synonym_backward: float = 0.3
    synonym_likeness: float = 3.38
    # Two words written as one, as a share of their weight
    joined: float = -0.03
    # The word as it stands
    copy: float = 2.16
    copy_length: float = -1.41
    copy_count: float = -1.29
    # Any candidate, in the collection
    unused: float = -2.18  # no document has it
    use: float = 0.1  # ln of its relative frequency
    # Reading the word as a compound
    split: float = 3.6
    split_cost: float = -0.95
    split_parts: float = -0.57  # for each part after the second
    split_belief: float = 1.41  # Σ ln of the belief that a part is translated
    split_length: float = 1.85  # Σ ln of a part's length
    split_use: float = 0.17  # Σ ln of a part's count
    split_count: float = -1.6  # ln of the whole word's count


WEIGHTS = Weights()
