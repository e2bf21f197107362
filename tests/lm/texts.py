import numpy as np


def flat(sentences):
    words = np.array([word for sentence in sentences for word in sentence], np.int32)
    return words, np.cumsum([0, *map(len, sentences)])


def zipf_sentences(seed, count, vocabulary_size):
    random = np.random.default_rng(seed)
    return [
        (random.zipf(1.3, random.integers(0, 15)) % vocabulary_size).tolist() for _ in range(count)
    ]
