"""A translator's lexicon, in the form that `clir.corpus` takes."""

import numpy as np

from clir.corpus.affinity import WordLinks
from clir.errors import InputError
from clir.formats.languages import language_code
from clir.runtime.files import StrPath
from clir.translate.system import System


def word_links(translator: StrPath, *languages: str) -> WordLinks:
    """The translator must be between the `languages`, if any are given, in either direction."""
    system = System.open(translator)
    own = system.source_language, system.target_language
    if languages and set(map(language_code, languages)) != set(own):
        problem = f"translates {' to '.join(own)}, but the text is in {' and '.join(languages)}"
        raise InputError(problem, translator)
    table = system.lexicon.forward
    sources = np.repeat(np.arange(len(table.counts)), np.diff(table.offsets))
    return WordLinks(
        system.source.words(), system.target.words(), sources, table.words, table.links
    )
