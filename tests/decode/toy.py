"""Small Moses systems on disk, and Moses' definition of their derivations, by exhaustive search."""

import math
import random
from dataclasses import dataclass
from itertools import pairwise

from clir.formats.moses import escape
from clir.translate.open import open_decoder

SOURCE = ["ka", "ke", "ki", "ko"]
TARGET = ["pain", "pains", "back", "the", "of", "ache", "spine", "b&b", "<s>"]


@dataclass
class Toy:
    tables: list  # {(source, target): scores}
    reordering: dict
    models: list  # {n-gram: (log10 p, back-off)}, of escaped words
    weights: dict
    limit: int = 6

    def write(self, folder):
        folder.mkdir(exist_ok=True)
        features = ["Distortion", "WordPenalty", "PhrasePenalty", "UnknownWordPenalty"]
        features.append("LexicalReordering type=msd-bidirectional-fe path=reordering")
        write_table(folder / "reordering", self.reordering)
        for number, table in enumerate(self.tables):
            write_table(folder / f"table{number}", table)
            features.append(f"PhraseDictionaryMemory name=TM{number} path=table{number}")
        for number, model in enumerate(self.models):
            write_bigrams(folder / f"lm{number}", model)
            features.append(f"KENLM name=LM{number} path=lm{number}")
        lines = ["[mapping]", *(f"{n} T {n}" for n in range(len(self.tables)))]
        lines += ["[distortion-limit]", str(self.limit), "[feature]", *features, "[weight]"]
        lines += [f"{name}= {' '.join(map(str, w))}" for name, w in self.weights.items()]
        (folder / "moses.ini").write_text("\n".join(lines) + "\n", "utf-8")
        return folder / "moses.ini"

    def open(self, folder):
        return open_decoder(self.write(folder))

    def best_scores(self, tokens):
        """The best score of every string that can be derived."""
        best = {}
        for phrases in self._derivations(tokens, frozenset(), 0):
            text = " ".join(target for _, _, target, _ in phrases)
            best[text] = max(best.get(text, -math.inf), self._score(tokens, phrases))
        return best

    def _derivations(self, tokens, covered, last):
        free = [place for place in range(len(tokens)) if place not in covered]
        if not free:
            yield []
        for start in free:
            for end in range(start + 1, len(tokens) + 1):
                if end - 1 in covered or abs(start - last) > self.limit >= 0:
                    break
                if start != free[0] and end - free[0] > self.limit >= 0:
                    break
                source = " ".join(tokens[start:end])
                options = [(t, n) for n, tb in enumerate(self.tables) for s, t in tb if s == source]
                if not options and end == start + 1:
                    options = [(source, None)]
                if options:
                    for rest in self._derivations(tokens, covered | set(range(start, end)), end):
                        yield from ([(start, end, *option), *rest] for option in options)

    def _score(self, tokens, phrases):
        w = self.weights
        words = escape(" ".join(target for _, _, target, _ in phrases)).split()
        total = w["PhrasePenalty0"][0] * len(phrases) - w["WordPenalty0"][0] * len(words)
        for number, model in enumerate(self.models):
            known = ["<s>", *(word if word in model else "<unk>" for word in words), "</s>"]
            for a, b in pairwise(known):
                log10 = model[f"{a} {b}"][0] if f"{a} {b}" in model else model[a][1] + model[b][0]
                total += w[f"LM{number}"][0] * log10 * math.log(10)
        last_start, last_end, last_row = -1, 0, [1] * 6
        for start, end, target, table in phrases:
            pair = " ".join(tokens[start:end]), target
            row = [1] * 6 if table is None else self.reordering.get(pair, [1] * 6)
            way = 0 if start == last_end else 1 if end == last_start else 2
            total += w["LexicalReordering0"][way] * math.log(row[way])
            total += w["LexicalReordering0"][3 + way] * math.log(last_row[3 + way])
            total -= w["Distortion0"][0] * abs(start - last_end)
            if table is None:
                total -= 100
            else:
                scores = zip(w[f"TM{table}"], self.tables[table][pair], strict=True)
                total += sum(weight * math.log(score) for weight, score in scores)
            last_start, last_end, last_row = start, end, row
        return total


def write_table(path, table):
    lines = (
        f"{escape(source)} ||| {escape(target)} ||| {' '.join(map(str, scores))}\n"
        for (source, target), scores in table.items()
    )
    path.write_text("".join(lines), "utf-8")


def write_bigrams(path, model):
    unigrams = [
        f"{p}\t{text}\t{backoff}" for text, (p, backoff) in model.items() if " " not in text
    ]
    bigrams = [f"{p}\t{text}" for text, (p, _) in model.items() if " " in text]
    lines = ["\\data\\", f"ngram 1={len(unigrams)}", f"ngram 2={len(bigrams)}", ""]
    lines += ["\\1-grams:", *unigrams, "", "\\2-grams:", *bigrams, "", "\\end\\", ""]
    path.write_text("\n".join(lines), "utf-8")


def random_toy(seed, tables=1, models=1, limit=6):
    draw = random.Random(seed)

    def numbers(count, low=0.05, high=1.0):
        return [round(draw.uniform(low, high), 4) for _ in range(count)]

    def phrase(words, longest):
        return " ".join(draw.choices(words, k=draw.randint(1, longest)))

    def table():
        sources = SOURCE * (3 - tables // 2) + [phrase(SOURCE, 3) for _ in range(6)]
        return {(source, phrase(TARGET, 2)): numbers(4) for source in sources}

    def model():
        words = [escape(word) for word in TARGET if draw.random() < 0.9]
        pairs = [f"{a} {b}" for a in ["<s>", *words] for b in [*words, "</s>"]]
        ngrams = ["<unk>", "<s>", "</s>", *words, *(p for p in pairs if draw.random() < 0.3)]
        return {text: numbers(2, -2, -0.1) for text in ngrams}

    toy = Toy([table() for _ in range(tables)], {}, [model() for _ in range(models)], {}, limit)
    toy.reordering = {pair: numbers(6) for t in toy.tables for pair in t if draw.random() < 0.8}
    toy.weights = {f"TM{n}": numbers(4) for n in range(tables)}
    toy.weights |= {f"LM{n}": numbers(1) for n in range(models)}
    toy.weights |= {name: numbers(1, -1) for name in ("WordPenalty0", "PhrasePenalty0")}
    toy.weights |= {"Distortion0": numbers(1, 0, 0.3), "LexicalReordering0": numbers(6)}
    return toy


def plain_toy(pairs, bigrams=()):
    """Untuned weights; a language model that is flat except that it likes `bigrams`."""
    table = {(source, target): [p] * 4 for source, target, p in pairs}
    words = sorted({escape(word) for _, target in table for word in target.split()})
    model = dict.fromkeys(["<unk>", "<s>", "</s>", *words], (-2, 0))
    model |= dict.fromkeys(["<s> </s>", *bigrams], (-0.1, 0))
    weights = {"TM0": [0.2] * 4, "LM0": [0.5], "LexicalReordering0": [0.3] * 6}
    weights |= {"Distortion0": [0.3], "WordPenalty0": [-1], "PhrasePenalty0": [0.2]}
    return Toy([table], dict.fromkeys(table, [0.4, 0.3, 0.3] * 2), [model], weights)


GERMAN = plain_toy(
    [
        ("schmerz", "pain", 0.6),
        ("schmerz", "pains", 0.5),
        ("schmerz", "the pain", 0.5),
        ("schmerz", "ache", 0.05),
        ("rücken", "back", 0.8),
        ("rücken", "spine", 0.1),
        ("und", "and", 0.9),
        ("krebs", "crab", 0.6),
        ("krebs", "cancer", 0.4),
    ],
    ["back pain", "<s> back", "pain </s>"],
)
