"""Everything that the service has loaded, ready to answer. A rebuild replaces it as a whole."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from clir.errors import InputError, ServiceError
from clir.index.open import engine_settings, lucene_commits, open_retriever
from clir.index.reader import Index
from clir.rerank.reranker import Reranker
from clir.retrieval import Retriever
from clir.runtime.files import MANIFEST, fingerprint
from clir.runtime.progress import log
from clir.search.searcher import Searcher
from clir.server.detect import Detector, Usage, collection_usage, vocabulary_usage
from clir.server.matches import Matcher
from clir.server.settings import Settings
from clir.text.analyzer import Analyzer
from clir.translate.adapt.sentences import SentenceTranslator
from clir.translate.open import QUERY, RETRIEVAL, SENTENCE, open_translator, translator_of
from clir.translate.translator import PhraseTranslator
from clir.translation import Translator

_LABELLED = re.compile(r"(?:([a-z]{2,3})(?:-([a-z]{2,3}))?=)?(.*)", re.DOTALL)


def manifests(settings: Settings) -> list[bytes]:
    """What changes when the index or a model is rebuilt."""
    found = [os.fsencode(commit) for commit in lucene_commits(settings.index)]
    for path in (settings.index, settings.reranker, *(_parse(t)[2] for t in settings.translators)):
        with suppress(OSError):
            found += [Path(path, MANIFEST).read_bytes()] if path else []
    return found


class Service:
    def __init__(self, settings: Settings) -> None:
        self.manifests = manifests(settings)  # first, so that no rebuild goes unnoticed
        self.index = index = open_retriever(settings.index)
        if index.words is None:
            raise InputError("stores no text to show in results", settings.index)
        self.index_version = _version(index, settings.index)
        self.language = index.analyzer.language
        reranker = Reranker.open(settings.reranker) if settings.reranker else None
        plain = Searcher(index, None, reranker, settings.strategy, settings.feedback)
        self.searchers = {self.language: plain}
        self.systems: dict[tuple[str, str], dict[str, SentenceTranslator]] = {}
        words, counts = index.words()
        usages = {self.language: [collection_usage(words, counts, self.language)]}

        for given in settings.translators:
            translator = self._open(given)
            source, target = translator.source_language, translator.target_language
            if (source, target) in self.systems:
                raise InputError(f"two translators are from '{source}' to '{target}'; give one")
            system = translator.system if isinstance(translator, PhraseTranslator) else None
            self.systems[source, target] = {
                name: SentenceTranslator(
                    translator_of(system, weights=name) if system else translator
                )
                for name in (QUERY, SENTENCE)
            }
            if target == self.language != source:
                self.searchers[source] = replace(plain, translator=translator)
                usages[source] = []
                if system:
                    lexicon = system.lexicon
                    usages[source].append(vocabulary_usage(system.source, lexicon.source_counts))
                    usages[target].append(vocabulary_usage(system.target, lexicon.target_counts))

        self._detector = Detector(usages)
        # A Lucene index's terms go by Snowball's names too.
        self.matcher = Matcher(Analyzer(self.language), words)
        # For the languages that results can be translated into.
        self.analyzers = {
            code: Analyzer(code) for code in self.searchers if (self.language, code) in self.systems
        }
        self._warm_up(usages)

    @property
    def index_is_gone(self) -> bool:
        """An OpenSearch index has no manifest to watch; a search finds out that it was rebuilt."""
        return getattr(self.index, "replaced", False)

    def language_of(self, text: str, given: str) -> str:
        """The loaded language that a code such as `de` or `de-AT` names, or else a guess."""
        language = re.split("[-_]", given.lower())[0] if given else self._detector.detect(text)
        if language not in self.searchers:
            raise InputError(f"lang: {given!r} is not one of {', '.join(self.searchers)}")
        return language

    def _open(self, given: str) -> Translator:
        source, target, path = _parse(given)
        translator = open_translator(path, weights=RETRIEVAL, collection=self.index.words)
        own = translator.source_language, translator.target_language
        if all(own):
            if source and (source, target or own[1]) != own:
                raise InputError(
                    f"{given.partition('=')[0]}= names a translator of {'-'.join(own)}"
                )
            return translator
        if not isinstance(translator, PhraseTranslator):
            raise InputError("cannot translate new queries, so it cannot be served", path)
        if not source:
            raise InputError(f"does not state its languages; give it as, say, de={path}", path)
        languages = {"source_language": source, "target_language": target or self.language}
        return replace(translator, model=replace(translator.model, **languages))  # type: ignore[arg-type]

    def _warm_up(self, usages: dict[str, list[Usage]]) -> None:
        """Load every kernel, with known, misspelt, compound and unknown words, and operators."""
        own_words = usages[self.language][0].common_words
        for language, searcher in self.searchers.items():
            words = usages[language][0].common_words if usages[language] else own_words
            a, b, c = [*[word for word in words[:500] if len(word) > 5][:3], "x", "y", "z"][:3]
            try:
                for text in (f"{a} {b} {a}{c} {b[1:]}q zyxwvutin", f"{a} AND {b} OR {c} NOT {b}"):
                    result = searcher.search(text)
                    _ = result.rewrite.words, [self.index.document(id) for id, _ in result.hits]
            except ServiceError as error:
                log.warning("A remote translator is not answering yet: %s", error)
        for systems in self.systems.values():
            for system in systems.values():
                if isinstance(system.translator, PhraseTranslator):
                    system.translate_text("Abc 1. Zyxwvutin.")


def _version(index: Retriever, path: str) -> str:
    if isinstance(index, Index):
        return index.artefact.manifest["checksum"]
    return engine_settings(index).get("generation") or fingerprint(lucene_commits(path)[-1])


def _parse(given: str) -> tuple[str | None, str | None, str]:
    """The source and target language, where they precede the path, and the path."""
    match = _LABELLED.fullmatch(given)
    assert match
    return match[1], match[2], match[3]
