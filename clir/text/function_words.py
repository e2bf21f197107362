"""The English pronouns, auxiliaries and question words of a query. An index holds them as terms.

They are rare in medical writing, so BM25 takes the `my` of `my feet are swollen` for the subject.
"""

import re
from collections.abc import Iterable

# Not those that share a stem with a noun, as `can` and `mine` do, nor `who` and `his`, which name
# an organisation and a part of the heart.
_WORDS = frozenset(
    """me my myself we our you your he him she her them
    am were been have has had do does did would should could
    what which when where why how""".split()  # noqa: SIM905
)
# These may be names, as in `ME` and `her-2`.
_NAME = re.compile(r"\b(?:[A-Z]{2,}\b|\w+(?=[-/])|(?<=[-/])\w+)")
# A lone `I` may be a numeral, as in `type I`.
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


def function_words(typed: str, translations: Iterable[str]) -> frozenset[str]:
    """Those that ask for nothing in this query. An English query is its own translation."""
    names = _NAME.findall(typed.lower() if typed.isupper() else typed)
    words = _WORDS.difference(map(str.lower, names))
    return words | {"i"} if _i_is_pronoun(translations) else words


def _i_is_pronoun(texts: Iterable[str]) -> bool:
    """Whether the first of the texts that has a lone `I` has it only as a subject."""
    for text in map(str.lower, texts):
        if lone := len(_LONE.findall(text)):
            return len(_SUBJECT.findall(text)) == lone
    return False
