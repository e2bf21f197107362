"""The options that a phrase table has for the spans of a sentence."""

import numpy as np

from clir.jit import kernel
from clir.translate.decode.options import mix
from clir.translate.table import NO_NODE, ROOT, PhraseTable, child

# A table sorts a phrase's options by unweighted score. The first CANDIDATES * limit are read, and
# the best `limit` by weighted score are kept.
CANDIDATES = 10


@kernel
def look_up(
    table: PhraseTable,
    column: int,
    limit: int,
    source: np.ndarray,
    known: np.ndarray,
    options: np.ndarray,
    words: np.ndarray,
    option_count: int,
    word_count: int,
) -> tuple[int, int]:
    """Append to `options` and `words` as far as they have room; return the room that is needed.

    `known[i]` is set if word i has an entry of its own.
    """
    for start in range(len(source)):
        node = np.int64(ROOT)
        for end in range(start + 1, len(source) + 1):
            node = child(table.node_word, table.first_child, node, source[end - 1])
            if node == NO_NODE:
                break
            first = table.first_option[node]
            for row in range(first, min(table.first_option[node + 1], first + CANDIDATES * limit)):
                known[start] |= end == start + 1
                length = table.target_length[row]
                if option_count < len(options) and word_count + length <= len(words):
                    option = options[option_count]
                    option.start, option.end = start, end
                    option.first, option.length = word_count, length
                    option.column, option.size, option.limit = column, table.scores.shape[1], limit
                    option.pair = mix(np.int64(start << 32), end)
                    for place in range(length):
                        word = table.target_words[table.target_start[row] + place]
                        words[word_count + place] = word
                        option.pair = mix(option.pair, np.int64(word))
                    for place in range(option.size):
                        option.scores[place] = table.scores[row, place]
                    for way in range(len(option.reordering)):
                        option.reordering[way] = table.reordering[table.reordering_row[row], way]
                option_count += 1
                word_count += length
    return option_count, word_count
