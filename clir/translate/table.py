"""The phrase table: a trie of source phrases whose nodes list translation options."""

from typing import NamedTuple

import numpy as np

from clir.arrays import offsets_of
from clir.jit import kernel
from clir.translate.arrays import Phrases, join_indexed, order_within, pack, read_only, unpack

ROOT, NO_NODE = 0, -1
# The columns of `scores`, in Moses' order: p(f|e), lex(f|e), p(e|f), lex(e|f).
INVERSE_PHRASE, INVERSE_LEXICAL, DIRECT_PHRASE, DIRECT_LEXICAL = range(4)
SCORES = 4
# A reordering row has these against the previous phrase, then the same against the next.
MONOTONE, SWAP, DISCONTINUOUS = range(3)
ORIENTATIONS = 3
LOG_FLOOR = -100.0
LONGEST_PHRASE = 255


class PhraseTable(NamedTuple):
    """All arrays are read-only, and all scores are natural logs.

    Nodes are numbered breadth first. The children of node `n` are the nodes from `first_child[n]`
    up to `first_child[n + 1]`, in the order of their `node_word`. Its options run from
    `first_option[n]` up to `first_option[n + 1]`, by falling sum of scores.
    """

    node_word: np.ndarray  # int32 [nodes]
    first_child: np.ndarray  # int32 [nodes + 1]
    first_option: np.ndarray  # int32 [nodes + 1]
    target_words: np.ndarray  # int32; an option's words are a slice of these
    target_start: np.ndarray  # int32 [options]
    target_length: np.ndarray  # uint8 [options]
    scores: np.ndarray  # float32 [options, 4]; an imported table may have any number
    reordering_row: np.ndarray  # int32 [options]; most options share a few rows
    reordering: np.ndarray  # float32 [rows, 6]; zeros where there is no model


class Entries(NamedTuple):
    """A phrase table as a list of rows in any order, to build, combine or prune it."""

    source: Phrases
    target: Phrases
    scores: np.ndarray
    reordering_row: np.ndarray
    reordering: np.ndarray

    def take(self, rows: np.ndarray) -> "Entries":
        source, target = self.source.take(rows), self.target.take(rows)
        return Entries(
            source, target, self.scores[rows], self.reordering_row[rows], self.reordering
        )

    @staticmethod
    def join(parts: "list[Entries]") -> "Entries":
        reordering, rows = join_indexed([(part.reordering, part.reordering_row) for part in parts])
        return Entries(
            Phrases.join([part.source for part in parts]),
            Phrases.join([part.target for part in parts]),
            np.concatenate([part.scores for part in parts]),
            rows,
            reordering,
        )


@kernel
def child(node_word: np.ndarray, first_child: np.ndarray, node: int, word: int) -> int:
    """The node of a phrase extended by one word, or `NO_NODE`."""
    low, end = first_child[node], first_child[node + 1]
    high = end
    while low < high:
        middle = low + (high - low) // 2
        if node_word[middle] < word:
            low = middle + 1
        else:
            high = middle
    return low if low < end and node_word[low] == word else NO_NODE


def options_of(table: PhraseTable, words: np.ndarray) -> range:
    """The options for exactly this source phrase."""
    node = ROOT
    for word in words:
        node = child(table.node_word, table.first_child, node, np.int32(word))
        if node == NO_NODE:
            return range(0)
    return range(table.first_option[node], table.first_option[node + 1])


def target_of(table: PhraseTable, option: int) -> np.ndarray:
    start = int(table.target_start[option])
    return table.target_words[start : start + int(table.target_length[option])]


def build_trie(phrases: Phrases) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The node of each phrase, and the parent and word of each node; built level by level."""
    nodes = np.full(len(phrases.start), ROOT, np.int32)
    levels, size = [np.zeros(1, np.int64)], 1
    growing = np.flatnonzero(phrases.length)
    while len(growing):
        depth = len(levels)
        edges = pack(nodes[growing], phrases.words[phrases.start[growing] + (depth - 1)])
        level, numbers = np.unique(edges, return_inverse=True)
        nodes[growing] = size + numbers
        levels.append(level)
        size += len(level)
        growing = growing[phrases.length[growing] > depth]
    return nodes, *unpack(np.concatenate(levels))


def build_table(entries: Entries) -> PhraseTable:
    nodes, parents, node_word = build_trie(entries.source)
    order = order_within(nodes, entries.scores.sum(axis=1))
    target = entries.target.take(order).compact()
    used = np.bincount(entries.reordering_row, minlength=len(entries.reordering)) > 0
    return PhraseTable(
        read_only(node_word),
        read_only(1 + offsets_of(np.bincount(parents[1:], minlength=len(parents))), np.int32),
        read_only(offsets_of(np.bincount(nodes, minlength=len(parents))), np.int32),
        read_only(target.words, np.int32),
        read_only(target.start, np.int32),
        read_only(target.length, np.uint8),
        read_only(entries.scores[order], np.float32),
        read_only(offsets_of(used)[entries.reordering_row[order]], np.int32),
        read_only(entries.reordering[used], np.float32),
    )


def option_nodes(table: PhraseTable) -> np.ndarray:
    """The node that each option belongs to."""
    return np.repeat(np.arange(len(table.node_word), dtype=np.int32), np.diff(table.first_option))


def table_entries(table: PhraseTable) -> Entries:
    """The inverse of `build_table`: row `i` is option `i`."""
    nodes = np.arange(len(table.node_word), dtype=np.int32)
    parents = np.append(np.int32(ROOT), np.repeat(nodes, np.diff(table.first_child)))
    depths = np.zeros(len(nodes), np.uint8)
    level_start = 1
    while level_start < len(nodes):
        depths[level_start:] += 1
        level_start = table.first_child[level_start]
    offsets = offsets_of(depths)
    words = np.empty(offsets[-1], np.int32)
    ancestors, positions = nodes[1:], offsets[2:] - 1
    while len(ancestors):
        words[positions] = table.node_word[ancestors]
        ancestors = parents[ancestors]
        ancestors, positions = ancestors[ancestors != ROOT], positions[ancestors != ROOT] - 1
    source = Phrases(words, offsets[:-1], depths).take(option_nodes(table))
    target = Phrases(table.target_words, table.target_start, table.target_length)
    return Entries(source, target, table.scores, table.reordering_row, table.reordering)


def phrase_numbers(parts: list[Phrases]) -> np.ndarray:
    """A number for each phrase of the parts in turn; equal phrases get equal numbers."""
    return build_trie(Phrases.join(parts))[0]


def pair_numbers(tables: list[Entries]) -> tuple[list[np.ndarray], int]:
    """For each table, a number for each row, equal for equal pairs; and the number of pairs."""
    sources = phrase_numbers([table.source for table in tables])
    targets = phrase_numbers([table.target for table in tables])
    pairs, numbers = np.unique(pack(sources, targets), return_inverse=True)
    return np.split(
        numbers, np.cumsum([len(table.scores) for table in tables[:-1]], dtype=int)
    ), len(pairs)
