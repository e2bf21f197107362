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
    """Refuse topic ids that are written differently from the qrels', and would silently score 0."""
    shared = len(judged.keys() & topics.keys())
    if shared == min(len(topics), len(judged)):
        return
    # Some shared ids do not prove a match: topics 051 to 100 share one with 51 to 100.
    rule = _likely_rule(judged, topics, least=shared + 2 if shared else 1)
    if shared and not rule:
        return
    ours, theirs = (
        next(id for id in a if id not in b) for a, b in ((topics, judged), (judged, topics))
    )
    raise InputError(
        f"{name} and {other} share {f'only {shared} of their topics' if shared else 'no topic'}: "
        f"one has ids like {shown(ours)}, the other like {shown(theirs)}; "
        f"rewrite the former with {option} " + (f"'{rule}'" if rule else "PATTERN=NEW")
    )


def _likely_rule(
    judged: Mapping[str, object], topics: Mapping[str, object], least: int
) -> str | None:
    """A change of padding, prefix or suffix that makes most ids match, and at `least` so many."""
    ours, theirs = next(iter(topics)), next(iter(judged))
    prefixes = [id.rstrip("0123456789") for id in (ours, theirs)]
    suffix = re.split(r"\d", ours)[-1]
    rules = ["^0+=", f"^{re.escape(prefixes[0])}={prefixes[1]}", f"{re.escape(suffix)}$="]
    for rule in rules:
        with suppress(InputError):
            matches = len(rewrite_topic_ids(topics, rule).keys() & judged.keys())
            if matches >= least and 2 * matches > min(len(topics), len(judged)) and "'" not in rule:
                return rule
    return None
