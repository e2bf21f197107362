"""Whatever is done to a file, reading it either works or raises InputError with one line."""

import gzip
import os
import random
from functools import partial

import pytest

from clir.errors import InputError
from clir.evaluate.check import check_run
from clir.formats.documents import read_documents
from clir.formats.monolingual import read_text
from clir.formats.parallel import read_references
from clir.formats.qrels import read_qrels
from clir.formats.runs import read_run
from clir.formats.thesaurus import read_thesaurus
from clir.formats.topics import read_topics
from tests.formats import samples

ROUNDS = int(os.environ.get("CLIR_FUZZ_ROUNDS", "300"))
PIECES = [bytes([b]) for b in b"\0\t\n\r \"'#&,-/09:;<=>[\\]{|}\xc3\xff"]
PIECES += [
    b"null",
    b"[]",
    b"{}",
    b"<!--",
    b"&#0;",
    b"1e999",
    b"id",
    b"\xe2\x80\xa8",
    b"\t\t",
    b"\n\n",
]
READERS = {
    "documents": (lambda path: list(read_documents(path)), samples.DOCUMENTS),
    "text": (lambda path: list(read_text(path)), samples.DOCUMENTS),
    "topics": (read_topics, samples.TOPICS),
    "qrels": (read_qrels, samples.QRELS),
    "runs": (read_run, samples.RUNS),
    "check": (check_run, samples.RUNS),
    "parallel": (partial(read_references, source="de", target="en"), samples.PARALLEL),
    "thesaurus": (lambda path: list(read_thesaurus(path)), samples.THESAURI),
}


def mutated(content, chance):
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(content) + 1)
        end = start + chance.choice([0, 1, 1, 5, 20, len(content)])
        copied = content[chance.randrange(len(content) + 1) :][:30]
        content = (
            content[:start]
            + chance.choice([b"", copied, *chance.sample(PIECES, 2)])
            + content[end:]
        )
    return content


@pytest.mark.parametrize("kind", READERS)
def test_only_input_errors_escape(write, tmp_path, kind):
    read, own = READERS[kind]
    foreign = [content for _, files in READERS.values() for content in files.values()]
    own = [write(name, content).read_bytes() for name, content in own.items()]
    packed = [write(name, {"a": own[0]}).read_bytes()[:2048] for name in ("a.zip", "a.tar")]
    others = [gzip.compress(own[0], mtime=0), *packed] * 20 + [
        content if isinstance(content, bytes) else content.encode() for content in foreign
    ]
    chance, path, refused = random.Random(kind), tmp_path / "input", 0
    for _ in range(ROUNDS):
        path.write_bytes(mutated(chance.choice(chance.choice([own, own, others])), chance))
        try:
            read(path)
        except InputError as error:
            assert len(str(error).splitlines()) == 1, path.read_bytes()
            refused += 1
        except Exception as error:
            error.add_note(repr(path.read_bytes()))
            raise
    assert 0 < refused < ROUNDS
