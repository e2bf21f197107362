"""Adding, replacing and deleting documents.

Documents that stay are not analysed again: their terms are inverted anew beside those of
the new documents, so the result scores exactly as a fresh build does.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, compress, groupby
from numbers import Integral
from typing import Any

import numpy as np

from clir.artefact import Artefact, build_artefact, open_artefact, read_manifest
from clir.errors import InputError
from clir.formats.documents import Record
from clir.formats.in_memory import id_of
from clir.formats.memory_documents import documents_of
from clir.index import build, store
from clir.index.layout import KIND, UPGRADED_FROM, analyzer_of
from clir.index.reader import Index
from clir.index.strings import Strings
from clir.index.write import write_index
from clir.index.write.segments import Batch
from clir.index.write.vocabulary import Vocabulary
from clir.runtime.files import StrPath
from clir.runtime.progress import track

_BATCH_BLOCKS = 64


def update_index(
    paths: Any,
    out: StrPath,
    *,
    replace: bool = False,
    delete: Any = (),
    language: str | None = None,
    encoding: str = "utf-8",
) -> None:
    """Delete documents by id from the index at `out`, and add those in `paths`.

    A document whose id is already there is refused, unless `replace` is set.
    """
    paths, documents = documents_of(paths, encoding)
    manifest = read_manifest(out, KIND)
    language = language or manifest["settings"]["language"]
    settings = build.settings(language, encoding) | {"updated": True}
    with build_artefact(out, KIND, settings, paths) as writer:
        old = _OldIndex(open_artefact(out, KIND))
        if old.analyzer.language != language:
            raise InputError(f"the index is in {old.analyzer.language!r}, not {language!r}", out)
        old.delete(map(id_of, [delete] if isinstance(delete, str | Integral) else delete))
        vocabulary = Vocabulary(old.analyzer, old.commonest_terms_first())
        records = build.with_unique_ids(documents)
        new = build.analyse(old.make_way(records, replace), vocabulary)

        def word_counts() -> tuple[list[str], np.ndarray]:
            counts = old.word_counts()
            counts.update(_by_word(*vocabulary.word_counts()))
            return list(counts), np.fromiter(counts.values(), np.int64)

        # The new documents come first, since they say which old ones stay.
        write_index(writer, chain(new, old.batches(vocabulary)), vocabulary.serials, word_counts)


def upgrade_index(path: StrPath) -> None:
    """Bring an index to this release's format, if it is older. Its vectors stay valid."""
    manifest = read_manifest(path, KIND)
    if manifest["format"] == KIND.version:
        return
    with build_artefact(path, KIND, manifest["settings"]) as writer:
        old = _OldIndex(artefact := open_artefact(path, KIND))
        vocabulary = Vocabulary(old.analyzer, old.commonest_terms_first())
        write_index(
            writer, old.batches(vocabulary), vocabulary.serials, Index(artefact).word_counts
        )
        writer.facts[UPGRADED_FROM] = Index(artefact).version
        writer.inputs = artefact.manifest["inputs"]


def _by_word(words: list[str], counts: np.ndarray) -> dict[str, int]:
    return dict(zip(words, counts.tolist(), strict=True))


class _OldIndex:
    def __init__(self, artefact: Artefact) -> None:
        self.analyzer = analyzer_of(artefact)
        self._artefact = artefact
        self._ids = Strings(artefact, "ids")
        self._keys = {name: key for key, name in enumerate(self._ids.all())}
        self._terms = Strings(artefact, "terms").all()
        self._store = store.Store(artefact)
        self._stays = np.ones(len(self._ids), np.bool_)  # by row
        self._removed = Vocabulary(self.analyzer)  # counts the words of removed documents

    def commonest_terms_first(self) -> Iterator[str]:
        order = np.argsort(-self._artefact["document_frequencies"][:-1], kind="stable")
        return map(self._terms.__getitem__, order.tolist())

    def delete(self, ids: Iterable[str]) -> None:
        for name in ids:
            if name not in self._keys:
                raise InputError(f"no document {name!r} to delete", self._artefact.path)
            self._stays[self._row(name)] = False

    def make_way(self, records: Iterable[Record], replace: bool) -> Iterator[Record]:
        """Pass new records through, removing the documents that they replace."""
        for record in records:
            if record.id in self._keys and self._stays[self._row(record.id)]:
                if not replace:
                    problem = f"the index already has a document {record.id!r}"
                    hint = "add --replace to overwrite it"
                    raise InputError(f"{problem}; {hint}", record.path, record.line)
                self.delete([record.id])
            yield record

    def batches(self, vocabulary: Vocabulary) -> Iterator[Batch]:
        """The documents that stay, with the serials of the new vocabulary."""
        serials = np.array([vocabulary.serials[term] for term in self._terms], np.int32)
        forward, first_rows = Index(self._artefact).forward, self._store.block_rows

        def batch_of(block: int) -> tuple[int, int]:
            return block // _BATCH_BLOCKS, first_rows[block] // build.BATCH_DOCUMENTS

        blocks = track(range(len(first_rows) - 1), "Carrying over blocks of documents")
        for _, group in groupby(blocks, batch_of):
            numbers = list(group)
            start, end = first_rows[numbers[0]], first_rows[numbers[-1] + 1]
            rows = start + np.flatnonzero(self._stays[start:end])
            sequences = forward.term_sequences(rows)
            yield Batch.of(
                self._ids.take(self._artefact["keys"][rows]),
                sequences._replace(terms=serials.take(sequences.terms)),
                len(vocabulary.serials),
                [block for number in numbers for block in self._without_removed(number)],
            )

    def word_counts(self) -> Counter[str]:
        """The words of the documents that stay, once `batches` has run."""
        words, totals = Strings(self._artefact, "words").all(), self._artefact["word_counts"]
        counts = Counter(_by_word(words, totals))
        counts.subtract(_by_word(*self._removed.word_counts()))
        return counts

    def _without_removed(self, number: int) -> list[store.Block]:
        block = self._store.block(number)
        stays = self._stays[self._store.block_rows[number] :][: block.documents].repeat(2)
        if stays.all():
            return [block]
        fields = store.decompress(block)
        removed = store.join_fields(compress(fields, ~stays))
        self._removed.analyse(self._removed.table.number(removed.text))
        return store.compress(store.join_fields(compress(fields, stays)))

    def _row(self, name: str) -> int:
        return self._artefact["rows"][self._keys[name]]
