"""Topics in SGML and XML, well-formed or not."""

import re
from collections.abc import Iterator
from itertools import pairwise

from clir.formats.html import INLINE, unescape_entities, unwrap_cdata
from clir.formats.languages import KNOWN, language_code
from clir.formats.lines import Text
from clir.formats.topic_fields import IDS, TEXTS, Entry, entries

# CLEF eHealth's files close some elements with a backslash.
_TAG = re.compile(r"<([/\\]?)([A-Za-z][\w:-]*+)((?:\s++[\w:-]++\s*+=[^<>]*+)?\s*+/?)>")
_ATTRIBUTE = re.compile(r"""(?<![\w:-])([\w:-]++)\s*=\s*(?:"([^"]*)|'([^']*)|([^\s/]*))""")
_LABEL = re.compile(r"\s*(Number|Topic|Description|Narrative|Summary|Domain|\w+\(s\)):", re.I)


def marked_entries(text: Text) -> Iterator[Entry]:
    """Neither an XML nor an HTML parser reads these: TREC leaves fields open, CLEF misspells."""
    content = re.sub(
        r"<!--.*?(?:-->|\Z)", lambda m: "\n" * m[0].count("\n"), text.read(), flags=re.DOTALL
    )
    content = unwrap_cdata(content)
    tags = list(_TAG.finditer(content))
    names = [tag[2].lower() for tag in tags]
    record = next((name for name in names if name in ("top", "topic", "query")), None)
    if record is None:
        raise text.error("has no <top>, <topic> or <query> element")
    starts = [i for i, tag in enumerate(tags) if names[i] == record and not tag[1]]
    line, counted = 1, 0
    for start, end in pairwise([*starts, len(tags)]):
        line += content.count("\n", counted, tags[start].start())
        counted = tags[start].start()
        if (
            end == len(tags)
            and record not in names[start + 1 :]
            and names.count(record) > len(starts)
        ):
            raise text.error(f"<{record}> is never closed; is the file cut short?", line)
        stop = tags[end].start() if end < len(tags) else len(content)
        pairs = _attributes(tags[start]) + _marked_fields(tags[start:end], content, stop)
        if sum(name.lower() in ("num", "id") for name, _ in pairs) > 1:
            raise text.error(f"two ids in one <{record}>; is a tag missing?", line)
        yield from entries(pairs, text, line)


def _marked_fields(tags: list[re.Match[str]], content: str, stop: int) -> list[tuple[str, str]]:
    """A field runs to its end tag; if it has none, or another field starts, to the next tag."""
    closed = {tag[2].lower() for tag in tags if tag[1]}
    fields: list[tuple[str, list[str]]] = []
    current = ""
    for tag, end in zip(tags, [*(tag.start() for tag in tags[1:]), stop], strict=True):
        name = tag[2].lower()
        if tag is tags[0]:  # the record's own text, as in <query id="1">flu</query>
            current = "title" if len(tags) < 4 and content[tag.end() : end].strip() else ""
            fields += [(current, [])] * bool(current)
        elif name in INLINE:
            pass
        elif current in closed and name != current and name not in (*IDS, *TEXTS, "subtopic"):
            fields[-1][1].append(" ")
        elif tag[1] or tag[3].endswith("/"):
            current = ""
        else:
            language = next((v for k, v in _attributes(tag) if k.lower().endswith("lang")), "")
            stated = language_code(language) in KNOWN and name in TEXTS
            current = name
            fields.append((f"{language_code(language)}-{name}" if stated else name, []))
        if current:
            fields[-1][1].append(content[tag.end() : end])
    values = ((name, "".join(parts)) for name, parts in fields)
    return [
        (n, unescape_entities(v[m.end() :] if (m := _LABEL.match(v)) else v)) for n, v in values
    ]


def _attributes(tag: re.Match[str]) -> list[tuple[str, str]]:
    return [(name, "".join(values)) for name, *values in _ATTRIBUTE.findall(tag[3])]
