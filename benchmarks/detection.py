"""How well the service detects the language of NFCorpus topics: python -m benchmarks.detection."""

from pathlib import Path
from statistics import mean
from typing import Annotated

import typer

from clir.evaluate.measures import evaluate
from clir.formats.qrels import read_qrels
from clir.formats.tables import to_markdown
from clir.formats.topics import read_topics
from clir.server.service import Service
from clir.server.settings import Settings
from clir.text.tokenizer import tokenize

_HEADER = ("Language", "Detected, %", "Or same text, %", "P@10, lang given", "P@10, detected")


def main(
    data: Annotated[Path, typer.Option(envvar="CLIR_DATA", exists=True)],
    index: str,
    translators: list[str],
    split: str = "dev",
) -> None:
    service = Service(Settings(index, tuple(translators)))
    folder = data / "nfcorpus"
    qrels = read_qrels(folder / "qrels" / f"{split}.txt")
    topics = {c: read_topics(folder / "topics" / f"{split}.{c}.tsv") for c in service.searchers}
    rows = []
    for language, texts in topics.items():
        guesses = {topic: service.language_of(text, "") for topic, text in texts.items()}
        right = mean(guess == language for guess in guesses.values())
        same = mean(tokenize(topics[g][t]) == tokenize(texts[t]) for t, g in guesses.items())
        given = service.searchers[language].run(texts, 10)
        detected = given | {
            topic: dict(service.searchers[guess].search(texts[topic]).hits)
            for topic, guess in guesses.items()
            if guess != language
        }
        scores = [mean(evaluate(qrels, r, ["P@10"])["P@10"].values()) for r in (given, detected)]
        rows.append([language, f"{100 * right:.1f}", f"{100 * same:.1f}"])
        rows[-1] += [f"{score:.3f}" for score in scores]
    print(to_markdown(_HEADER, rows), end="")


if __name__ == "__main__":
    typer.run(main)
