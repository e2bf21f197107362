"""Language identification, by py3langid and the model that comes in its wheel."""

from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from clir.errors import InputError
from clir.formats.languages import language_code

SAMPLE = 5_000  # characters
FEWEST_WORDS = 5  # lower-case words needed to judge; names and terms fit any language
DOUBT = 0.02  # reject the expected language below this share of the best one's probability


def identify(text: str) -> str:
    return str(_identifier().classify(text[:SAMPLE])[0])


def other_language(text: str, expected: str) -> str | None:
    """The text's language, if that is clearly not the expected one."""
    words = text[:SAMPLE].split()
    if sum(word.isalpha() and word == word.lower() for word in words) < FEWEST_WORDS:
        return None
    ranking = _identifier().rank(text[:SAMPLE])
    best, probability = ranking[0]
    return best if best != expected and dict(ranking)[expected] < DOUBT * probability else None


def is_identifiable(language: str) -> bool:
    return language in _identifier().labels


def identifiable(language: str) -> str:
    if not is_identifiable(code := language_code(language)):
        raise InputError(f"the language {language!r} cannot be identified; give a code such as fr")
    return code


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
