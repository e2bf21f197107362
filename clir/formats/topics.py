"""Topic files: from any layout to the chosen fields in the chosen language."""

import re
from collections.abc import Iterable, Iterator

from clir import limits
from clir.errors import InputError
from clir.formats.beir import ALL, topic_files
from clir.formats.json_values import is_json
from clir.formats.languages import language_code
from clir.formats.lines import Text, open_text, shown
from clir.formats.marked_topics import marked_entries
from clir.formats.qrels import read_qrels
from clir.formats.sheet import field_key
from clir.formats.topic_fields import Entry, field_name, json_entries, sheet_entries
from clir.formats.topic_ids import rewrite_topic_ids
from clir.formats.xml import first_tag
from clir.runtime.files import StrPath
from clir.runtime.progress import log

_BY_PEOPLE = ("", "original", "human translation")


def read_topics(
    path: StrPath,
    fields: str | Iterable[str] | None = None,
    language: str | None = None,
    encoding: str = "utf-8",
    *,
    rewrite_ids: str | None = None,
    split: str | None = None,
) -> dict[str, str]:
    """Each topic's text by its id, in file order.

    `fields` defaults to the title. `language` matters only in a file that names languages.
    `split` keeps the topics of a BEIR collection that this split judges.
    """
    names = [fields] if isinstance(fields, str) else fields or []
    wanted = [name for group in names for name in re.split(r"[,+\s]+", group) if name]
    topics: dict[str, str] = {}
    places: dict[str, str] = {}
    for source in topic_files(path):
        with open_text(source, encoding) as text:
            entries = _in_language(_checked(text), language, text)
            keys = _field_keys(entries, wanted, text)
        for id, line, values, _, _ in entries:
            if id in topics:
                raise text.error(f"topic {shown(id)} is also at {places[id]}", line)
            query = " ".join(" ".join(values.get(key, "") for key in keys).split())
            if len(query) > limits.QUERY_CHARACTERS:
                limit = f"{limits.QUERY_CHARACTERS:,} characters"
                raise text.error(f"the query is longer than the limit of {limit}", line)
            topics[id], places[id] = query, f"{text.name}:{line}"
    if topics and split not in (None, ALL):
        if not source.inner:
            raise InputError("--split needs a BEIR folder or zip, not a file of topics", path)
        judged = read_qrels(path, encoding, split=split)
        topics = {id: query for id, query in topics.items() if id in judged}
    if not topics:
        raise InputError("holds no topics", path)
    return rewrite_topic_ids(topics, rewrite_ids)


def _checked(text: Text) -> Iterator[Entry]:
    if is_json(text):
        entries = json_entries(text)
    elif first_tag(text) or re.search(r"^ {0,9}<top>", text.head, re.MULTILINE | re.IGNORECASE):
        entries = marked_entries(text)
    else:
        entries = sheet_entries(text)
    for entry in entries:
        id = entry.id.strip()
        if not id:
            raise text.error("the topic has no id", entry.line)
        if " " in id or not id.isprintable():
            problem = f"the topic id {shown(id)} holds white space or a control character"
            raise text.error(problem, entry.line)
        yield entry._replace(id=id)


def _in_language(found: Iterable[Entry], language: str | None, text: Text) -> list[Entry]:
    """By default the unmarked or original text; else the only language, or English."""
    entries = list(found)
    languages = {entry.language for entry in entries if entry.language}
    if not languages:
        return entries
    choices = ", ".join(sorted(languages)[:30])
    if language:
        language = language_code(language)
    elif any(not e.language and "title" in e.fields for e in entries):
        language = ""
    else:
        originals = {entry.language for entry in entries if entry.origin == "original"}
        default = originals or languages
        language = min(default) if len(default) == 1 else "en"
    chosen = [entry for entry in entries if entry.language == language]
    if not chosen:
        raise text.error(f"has no topics in {language}; --topic-language takes {shown(choices)}")
    # Of one topic's versions, take the first by a person; failing that, the first.
    best: dict[tuple[str, int], Entry] = {}
    for entry in chosen:
        known = best.setdefault((entry.id, entry.line), entry)
        if entry.origin in _BY_PEOPLE and known.origin not in _BY_PEOPLE:
            best[entry.id, entry.line] = entry
    chosen = list(best.values())
    if missing := len({entry.id for entry in entries}) - len({entry.id for entry in chosen}):
        log.warning("%s: left out %d topics that are not in %s", text.name, missing, language)
    if machine := sum(entry.origin not in _BY_PEOPLE for entry in chosen):
        log.warning(
            "%s: %d topics are in %s only by machine translation", text.name, machine, language
        )
    return chosen


def _field_keys(entries: list[Entry], wanted: list[str], text: Text) -> list[str]:
    present = {key: None for entry in entries for key in entry.fields}
    if not wanted:
        texts = [
            key for key in ("title", "desc") if any(e.fields.get(key, "").strip() for e in entries)
        ]
        wanted = texts[:1] or ["title"]
        if wanted != ["title"]:
            log.info("%s: the topics have no titles, so their descriptions are used", text.name)
    keys = [field_key(name) if field_key(name) in present else field_name(name) for name in wanted]
    for name, key in zip(wanted, keys, strict=True):
        if entries and key not in present:
            choices = shown(", ".join(present))
            raise text.error(f"the topics have no field {shown(name)}; --fields takes {choices}")
    if empty := [e.id for e in entries if not any(e.fields.get(key, "").strip() for key in keys)]:
        log.warning("%s: %d topics are empty, such as %s", text.name, len(empty), empty[0])
    return keys
