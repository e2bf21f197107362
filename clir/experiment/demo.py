"""The whole pipeline on the sample."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from clir.experiment.run import run_experiment
from clir.formats.tables import to_text
from clir.recipes.workspace import init_workspace
from clir.search.searcher import Searcher

QUERY = "Nierensteine"
NOTE = "The sample is tiny, model-written and model-labelled: it shows methods, not their worth."


@dataclass(frozen=True)
class Demo:
    folder: Path

    @property
    def index(self) -> Path:
        return self.folder / "index" / "sample"

    @property
    def translators(self) -> list[Path]:
        return [self.translator(language) for language in ("cs", "de", "fr")]

    @property
    def reranker(self) -> Path:
        return self.folder / "rerank" / "sample"

    @property
    def recipe(self) -> Path:
        return self.folder / "runs" / "sample.toml"

    def translator(self, language: str) -> Path:
        return self.folder / "translate" / f"sample-{language}-en"

    def build(self) -> str:
        """Lay out the sample and run its experiment. Returns the tables."""
        init_workspace(self.folder, sample_only=True)
        return f"{run_experiment(self.recipe)}\n{NOTE}\n"

    def example(self) -> str:
        searcher = Searcher.open(self.index, self.translator("de"), self.reranker)
        result = searcher.search(QUERY, k=3)
        lines = [
            [rank, f"{hit.score:.2f}", hit.id, document.title]
            for rank, hit in enumerate(result.hits, 1)
            if (document := searcher.retriever.document(hit.id))
        ]
        table = to_text(["rank", "score", "id", "title"], lines)
        return f'German "{QUERY}" is searched as "{result.rewrite.translation}":\n{table}'

    def next_steps(self) -> str:
        def models(language: str) -> list[object]:
            translator = ["--translator", self.translator(language)]
            return ["--index", self.index, *translator, "--reranker", self.reranker]

        commands: list[list[object]] = [
            ["search", *models("cs"), "bolest žaludku"],
            ["explain", *models("fr"), "calculs rénaux"],
            ["demo", self.folder, "--serve"],
            ["init", "my-workspace"],
        ]
        return "Try next:\n" + "".join(f"  clir {shlex.join(map(str, c))}\n" for c in commands)
