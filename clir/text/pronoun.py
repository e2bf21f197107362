"""Telling the English pronoun `I` from the numeral, as in `type I`. An index holds both as `i`."""

import re
from collections.abc import Iterable

TERM = "i"
_LONE = re.compile(r"(?<![^\W_])i(?![^\W_]|['’])")
# The subject of a verb: it opens a clause, or follows a conjunction, question word or auxiliary.
_SUBJECT = re.compile(
    r"""(?: (?: ^ | [.,;:?!] ) [\s"“(]{0,3}
          | \b (?: and | but | or | if | that | because | since | so | as | after | before | while
                 | until | when | whenever | where | why | what | which | how | am | was | do | did
                 | have | had | can | could | may | might | must | shall | should | will | would
                 | [a-z]{2,6}n['’]t ) \s+
        ) i (?= \s+ [^\W\d] )""",
    re.VERBOSE,
)


def is_pronoun(texts: Iterable[str]) -> bool:
    """Whether the first of the texts that has a lone `I` has it only as a subject."""
    for text in map(str.lower, texts):
        if lone := len(_LONE.findall(text)):
            return len(_SUBJECT.findall(text)) == lone
    return False
