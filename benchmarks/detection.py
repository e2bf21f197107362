"""How often the service detects the language of NFCorpus topics: python -m benchmarks.detection."""

from pathlib import Path
from typing import Annotated

import typer

from clir.formats.tables import to_markdown
from clir.formats.topics import read_topics
from clir.server.service import Service
from clir.server.settings import Settings
from clir.text.tokenizer import tokenize


def main(
    data: Annotated[Path, typer.Option(envvar="CLIR_DATA", exists=True)],
    index: str,
    translators: list[str],
    split: str = "dev",
) -> None:
    service = Service(Settings(index, tuple(translators)))
    folder = data / "nfcorpus" / "topics"
    topics = {code: read_topics(folder / f"{split}.{code}.tsv") for code in service.searchers}
    right, fitting = ["detected, %"], ["or a language with the same text, %"]
    for language, texts in topics.items():
        guesses = {topic: service.language_of(text, "") for topic, text in texts.items()}
        same = [tokenize(topics[guess][t]) == tokenize(texts[t]) for t, guess in guesses.items()]
        right.append(f"{100 * list(guesses.values()).count(language) / len(texts):.1f}")
        fitting.append(f"{100 * sum(same) / len(texts):.1f}")
    print(to_markdown(["", *topics], [right, fitting]), end="")


if __name__ == "__main__":
    typer.run(main)
