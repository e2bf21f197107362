"""Language codes as files spell them: `de`, `de-AT`, `deu`, `GER` and `German` are one language."""

import re

_SPELLINGS = """
    ar ara arabic, bg bul bulgarian, cs ces cze cz czech, da dan danish, de deu ger german,
    el ell gre greek, en eng english, es spa spanish, et est estonian, eu eus baq basque,
    fa fas per persian, fi fin finnish, fr fra fre french, he heb hebrew, hi hin hindi,
    hr hrv scr croatian, hu hun hungarian, it ita italian, ja jpn japanese, ko kor korean,
    lt lit lithuanian, lv lav latvian, nl nld dut dutch, no nor norwegian, pl pol polish,
    pt por portuguese, ro ron rum romanian, ru rus russian, sk slk slo slovak, sl slv slovenian,
    sv swe swedish, tr tur turkish, uk ukr ukrainian, zh zho chi chinese
"""
# The main languages' names for themselves, and for English.
_NATIVE_NAMES = """
    cs čeština cestina česky cesky, de deutsch, es español espanol, fr français francais,
    hu magyar, pl polski, sv svenska,
    en angličtina anglicky englisch inglés anglais angol angielski engelska
"""
KNOWN = {
    name: group.split()[0]
    for group in f"{_SPELLINGS},{_NATIVE_NAMES}".split(",")
    for name in group.split()
}


def language_code(name: str) -> str:
    """The ISO 639-1 code, without a region. A language that is not listed keeps its own code."""
    base = re.split(r"[-_]", name.strip().lower())[0]
    return KNOWN.get(base, base)
