"""Everything that the service has loaded, ready to answer. A rebuild replaces it as a whole."""

import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from clir.adapter import adapt
from clir.errors import InputError, ServiceError
from clir.index.lucene.files import lucene_commits
from clir.runtime.files import MANIFEST
from clir.runtime.progress import log
from clir.search.models import Models
from clir.search.searcher import Searcher
from clir.search.strategies.default import Default
from clir.server.detect import Detector, Usage, collection_usage, vocabulary_usage
from clir.server.matches import Matcher
from clir.server.settings import Settings
from clir.text.analyzer import Analyzer
from clir.translate.adapt.sentences import SentenceTranslator
from clir.translate.names import parse_labelled
from clir.translation import QUERY, RECOVERY_PARTS, RETRIEVAL, SENTENCE, Translator


def manifests(settings: Settings) -> list[bytes]:
    """What changes when the index or a model is rebuilt."""
    found = [os.fsencode(commit) for commit in lucene_commits(settings.index)]
    translators = [
        path for given in settings.translators for path in parse_labelled(given)[2].paths()
    ]
    for path in (
        settings.index,
        *map(settings.search.get, ("reranker", "ranking_model", "vectors")),
        *translators,
    ):
        with suppress(OSError):
            found += [Path(path, MANIFEST).read_bytes()] if path else []
    return found


class Service:
    def __init__(self, settings: Settings) -> None:
        self.manifests = manifests(settings)  # first, so that no rebuild goes unnoticed
        search = dict(settings.search)
        models, weights = Models(search.pop("plugins", ())), search.pop("weights", RETRIEVAL)
        # Queries that need no translation are ranked as well as those that do.
        if settings.translators and not search.get("strategy"):
            search["strategy"] = Default.name
        opening = partial(Searcher.open, settings.index, models=models, **search)
        plain = opening(without=set(search.get("without", ())) - RECOVERY_PARTS)
        self.index = index = plain.retriever
        if index.words is None:
            raise InputError("stores no text to show in results", settings.index)
        self.language = index.analyzer.language
        self.searchers = {self.language: plain}
        self.systems: dict[tuple[str, str], dict[str, SentenceTranslator]] = {}
        words, counts = index.words()
        usages = {self.language: [collection_usage(words, counts, self.language)]}

        for given in settings.translators:
            translator = self._open(given, models, weights)
            source, target = translator.source_language, translator.target_language
            if (source, target) in self.systems:
                raise InputError(f"two translators are from '{source}' to '{target}'; give one")
            self.systems[source, target] = {
                name: SentenceTranslator(
                    _with_languages(translator.with_weight_set(name), source, target)
                )
                for name in (QUERY, SENTENCE)
            }
            if target == self.language != source:
                self.searchers[source] = opening(translator=translator)
                usages[source] = []
                if counted := translator.word_counts():
                    usages[source].append(vocabulary_usage(*counted[0]))
                    usages[target].append(vocabulary_usage(*counted[1]))

        self._detector = Detector(usages)
        # A Lucene index's terms go by Snowball's names too.
        self.matcher = Matcher(Analyzer(self.language), words)
        # For the languages that results can be translated into.
        self.analyzers = {
            code: Analyzer(code) for code in self.searchers if (self.language, code) in self.systems
        }
        self._warm_up(usages)

    def language_of(self, text: str, given: str) -> str:
        """The loaded language that a code such as `de` or `de-AT` names, or else a guess."""
        language = re.split("[-_]", given.lower())[0] if given else self._detector.detect(text)
        if language not in self.searchers:
            raise InputError(f"lang: {given!r} is not one of {', '.join(self.searchers)}")
        return language

    def _open(self, given: str, models: Models, weights: str) -> Translator:
        source, target, name = parse_labelled(given)
        translator = models.translator(name, self.index, weights, None)
        own = translator.source_language, translator.target_language
        if all(own):
            if source and (source, target or own[1]) != own:
                label = given.partition("=")[0]
                raise InputError(f"{label}= names a translator of {'-'.join(own)}")
            return translator
        if not (source := source or own[0]):
            raise InputError(f"does not state its languages; give it as, say, de={name}", str(name))
        return _with_languages(translator, source, target or own[1] or self.language)

    def _warm_up(self, usages: dict[str, list[Usage]]) -> None:
        """Load every kernel, with known, misspelt, compound and unknown words, and operators."""
        own_words = usages[self.language][0].common_words
        for language, searcher in self.searchers.items():
            words = usages[language][0].common_words if usages[language] else own_words
            a, b, c = [*[word for word in words[:500] if len(word) > 5][:3], "x", "y", "z"][:3]
            try:
                for text in (f"{a} {b} {a}{c} {b[1:]}q zyxwvutin", f"{a} AND {b} OR {c} NOT {b}"):
                    result = searcher.search(text)
                    _ = result.rewrite.words, result.rewrite.candidates
                    _ = [self.index.document(id) for id, _ in result.hits]
            except ServiceError as error:
                log.warning("A remote translator is not answering yet: %s", error)
        for systems in self.systems.values():
            for system in systems.values():
                if system.translator.self_contained:
                    system.translate_text("Abc 1. Zyxwvutin.")


def _with_languages(translator: Translator, source: str, target: str) -> Translator:
    if (translator.source_language, translator.target_language) == (source, target):
        return translator
    languages = {"source_language": source, "target_language": target}
    return adapt(Translator, "translate", translator, **languages)
