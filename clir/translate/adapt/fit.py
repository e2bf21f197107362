"""How a system fares on a test set: its output, its unknown words and its models' perplexity."""

from collections.abc import Sequence

import numpy as np

from clir.arrays import offsets_of
from clir.runtime.progress import track
from clir.runtime.threads import thread_map
from clir.translate.adapt.sentences import SentenceTranslator
from clir.translate.lm.score import word_scores
from clir.translate.table import options_of
from clir.translate.translator import PhraseTranslator
from clir.translation import Translator


def translate_all(translator: Translator, texts: Sequence[str], *, sentences: bool) -> list[str]:
    """Finished sentences, or queries as lower-case tokens."""

    def query(text: str) -> str:
        return translator.translate(text).hypotheses[0].text.lower()

    translate = SentenceTranslator(translator).translate_text if sentences else query
    return list(track(thread_map(translate, texts), "Translated", len(texts)))


def unknown_rate(translator: PhraseTranslator, sources: Sequence[str]) -> float:
    """The percentage of source tokens that no table translates on their own."""
    model = translator.model
    ids = model.source.ids(token for text in sources for token in translator.tokenize(text))
    words, counts = np.unique(ids, return_counts=True)
    unknown = [
        not any(options_of(table, word) for table in model.tables) for word in words[:, None]
    ]
    return 100 * float(counts @ unknown) / max(1, len(ids))


def perplexities(translator: PhraseTranslator, references: Sequence[str]) -> list[float]:
    """Of each language model, counting unknown words and sentence ends as KenLM does."""
    sentences = [translator.model.target.ids(translator.tokenize(text)) for text in references]
    text = np.concatenate(sentences), offsets_of(np.array([len(words) for words in sentences]))
    scores = (word_scores(model, *text) for model in translator.model.language_models)
    return [float(np.exp(-each.mean(dtype=float))) for each in scores]
