"""Rewriting topic ids, for the many files whose ids differ from those of their judgments."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import TypeVar

from clir.errors import InputError
from clir.formats.lines import shown

T = TypeVar("T")


def rewrite_topic_ids(topics: Mapping[str, T], rule: str | None) -> dict[str, T]:
    """Apply `PATTERN=NEW` to the first match in each id. `NEW` may refer to groups."""
    if not rule:
        return dict(topics)
    pattern, equals, replacement = rule.rpartition("=")
    if not equals or not pattern:
        raise InputError(f"--rewrite-ids takes PATTERN=NEW, such as '^0+=', not {shown(rule)}")
    old_ids: dict[str, str] = {}
    for old in topics:
        try:
            new = re.sub(pattern, replacement, old, count=1)
        except (re.error, IndexError) as error:
            raise InputError(f"--rewrite-ids {shown(rule)}: {error}") from None
        if new.split() != [new]:
            raise InputError(f"--rewrite-ids turns {shown(old)} into {shown(new)}, which is no id")
        if old_ids.setdefault(new, old) != old:
            both = f"{shown(old_ids[new])} and {shown(old)}"
            raise InputError(f"--rewrite-ids turns both {both} into {shown(new)}")
    return {new: topics[old] for new, old in old_ids.items()}


def check_shared_topics(
    judged: Mapping[str, object],
    topics: Mapping[str, object],
    name: str = "the run",
    option: str = "--rewrite-ids",
    other: str = "the qrels",
) -> None:
    """Refuse topics of which none is judged: every score would be a silent zero."""
    if not topics or not judged or not judged.keys().isdisjoint(topics):
        return
    rule = _likely_rule(judged, topics)
    raise InputError(
        f"{name} and {other} share no topic: one has ids like {shown(next(iter(topics)))}, "
        f"the other like {shown(next(iter(judged)))}; rewrite the former with {option} "
        + (f"'{rule}'" if rule else "PATTERN=NEW")
    )


def _likely_rule(judged: Mapping[str, object], topics: Mapping[str, object]) -> str | None:
    """A change of padding, prefix or suffix that makes most ids match."""
    ours, theirs = next(iter(topics)), next(iter(judged))
    prefixes = [id.rstrip("0123456789") for id in (ours, theirs)]
    suffix = re.split(r"\d", ours)[-1]
    rules = ["^0+=", f"^{re.escape(prefixes[0])}={prefixes[1]}", f"{re.escape(suffix)}$="]
    for rule in rules:
        with suppress(InputError):
            matches = rewrite_topic_ids(topics, rule).keys() & judged.keys()
            if 2 * len(matches) > min(len(topics), len(judged)) and "'" not in rule:
                return rule
    return None
