"""A French and English site made of real text, and the truth about it."""

import random
from collections import Counter
from dataclasses import dataclass, field
from html import escape
from itertools import islice

from clir.formats.parallel import read_parallel
from clir.formats.tables import one_line

LANGUAGES = ("fr", "en")
MISSING, MERGED = 0.1, 0.05
# Model-written, as a user might write them without having seen the site.
TERMS = {
    3: "patient, disease, maladie, clinical, clinique, diagnosis, diagnostic, therapy, thérapie, "
    "symptom, symptôme, surgery, chirurgie, infection, syndrome, cancer, tumour, tumor, tumeur",
    2: "health, santé, medical, médical, treatment, traitement, hospital, hôpital, physician, "
    "médecin, drug, médicament, blood, sang, vaccine, vaccin, nurse, infirmier, dose, virus, "
    "health care, soins, chronic, chronique, mortality, mortalité, prevalence, prévalence",
    1: "pain, douleur, cell, cellule, risk factor, facteur de risque, study, étude, acute, aigu",
}
TERM_FILE = "".join(f"{t}\t{weight}\n" for weight, ts in TERMS.items() for t in ts.split(", "))
MENU = {
    "fr": ["Accueil", "Politique", "Économie", "Sport", "Culture", "Monde", "Sciences"],
    "en": ["Home", "Politics", "Business", "Sport", "Culture", "World", "Science"],
}
FOOTER = {
    "fr": "Tous droits réservés. Ce site utilise des témoins pour améliorer votre visite.",
    "en": "All rights reserved. This site uses cookies to improve your visit.",
}
PER_LIST = 12


def real_pairs(data, name, start=0, stop=None):
    """Without any sentence of the tuning sets."""
    held = {s for pair in read_parallel(data / "tuning/fr", *LANGUAGES) for s in pair}
    pairs = islice(read_parallel(data / f"parallel/fr/{name}.tsv.gz", *LANGUAGES), start, stop)
    return [tuple(map(one_line, pair)) for pair in pairs if held.isdisjoint(pair)]


def damage(pairs, rng):
    """Each side's lines, with a tenth missing and some merged; and the true beads."""
    sides, beads, rest = ([], []), [], list(reversed(pairs))
    while rest:
        parts = [[text] for text in rest.pop()]
        if rest and rng.random() < MERGED:
            parts = [[*part, text] for part, text in zip(parts, rest.pop(), strict=True)]
            side = rng.randrange(2)
            parts[side] = [" ".join(parts[side])]
        parts = [[] if rng.random() < MISSING else part for part in parts]
        spans = [range(len(s), len(s) + len(p)) for s, p in zip(sides, parts, strict=True)]
        if all(parts):
            beads.append(tuple(map(tuple, spans)))
        for side, part in zip(sides, parts, strict=True):
            side += part
    return *sides, beads


def beads_of(alignment):
    starts, ends = (points.tolist() for points in alignment.matched())
    return [tuple(tuple(r) for r in map(range, *ends)) for ends in zip(starts, ends, strict=True)]


def f1(found, true):
    return 2 * len(set(found) & set(true)) / (len(set(found)) + len(set(true)))


@dataclass
class Article:
    medical: bool
    section: int
    lines: dict  # by language
    beads: list
    paths: dict = field(default_factory=dict)
    hint: str = ""


class Site:
    """Articles are runs of a corpus, so neighbours often share an abstract and its words.

    A fifth of them have one language only. Half the others have no hint of their partner.
    """

    def __init__(self, medical, other, seed):
        self.rng = rng = random.Random(seed)
        self.pages, self.original, self.articles = {}, {}, []
        for is_medical, pairs in ((True, medical), (False, other)):
            at = 0
            while at + 16 <= len(pairs):
                size = rng.randint(6, 16)
                *lines, beads = damage(pairs[at : at + size], rng)
                at += size
                # One article in ten is filed in any section.
                section = 6 if is_medical else rng.randint(1, 5)
                section = rng.randint(1, 6) if rng.random() < 0.1 else section
                lines = dict(zip(LANGUAGES, lines, strict=True))
                self.articles.append(Article(is_medical, section, lines, beads))
        rng.shuffle(self.articles)
        self._count = Counter()
        for number, article in enumerate(self.articles):
            self._place(article, number)
        for language in LANGUAGES:
            self._publish(language)
        self.pages["/"] = '<a href="/fr/0-0">Français</a> <a href="/en/0-0">English</a>'
        self.translated = [a for a in self.articles if len(a.paths) == 2]

    def true_pairs(self, medical_only=True):
        return [
            tuple(
                " ".join(a.lines[code][k] for k in ks)
                for code, ks in zip(LANGUAGES, bead, strict=True)
            )
            for a in self.translated
            if a.medical or not medical_only
            for bead in a.beads
        ]

    def _place(self, article, number):
        rng = self.rng
        languages = [rng.choice(LANGUAGES)] if rng.random() < 0.2 else LANGUAGES
        self._count[len(languages)] += 1
        article.hint = ("", "url", "", "hreflang")[self._count[len(languages)] % 4]
        for language in languages:
            named = f"/{language}/article/{number}"
            path = named if article.hint == "url" else f"/node/{rng.getrandbits(40)}"
            article.paths[language] = path

    def _publish(self, language):
        rng, other = self.rng, LANGUAGES[language == "fr"]
        articles = [a for a in self.articles if language in a.paths]
        rng.shuffle(articles)
        sections = [articles[:PER_LIST]] + [
            [a for a in articles if a.section == s] for s in range(1, 7)
        ]
        for section, members in enumerate(sections):
            for page, at in enumerate(range(0, len(members) or 1, PER_LIST)):
                body = self._list(members[at : at + PER_LIST], language)
                if at + PER_LIST < len(members):
                    body += f'<a href="/{language}/{section}-{page + 1}">{page + 2}</a>'
                self.pages[f"/{language}/{section}-{page}"] = self._page(language, "", body)
        for article in articles:
            path, head = article.paths[language], ""
            if article.hint == "hreflang":
                # With no translation, sites point to the other language's front page.
                partner = article.paths.get(other, f"/{other}/0-0")
                head = f'<link rel="alternate" hreflang="{other}" href="{partner}">'
            near = sections[article.section]
            related = [*rng.sample(near, min(2, len(near))), *rng.sample(articles, 2)]
            aside = f"<h3>+</h3>{self._list(related, language)}"
            title, *lines = article.lines[language] or [""]
            body = f"<h1>{escape(title)}</h1>{self._paragraphs(lines)}"
            copies = {}
            if rng.random() < 0.1:
                copies[f"{path}?print=1"] = (language, f"{body}<p>{rng.randint(1, 28)}/3/2020</p>")
            if article.hint == "url" and other not in article.paths:  # only the menus differ
                copies[path.replace(language, other, 1)] = (other, body)
            aside += "".join(f'<a href="{copy}">»</a>' for copy in copies)
            for address, (menus, text) in {path: (language, body), **copies}.items():
                self.original[address] = path
                self.pages[address] = self._page(
                    menus, title, f"<article>{text}</article>", head, aside
                )

    def _paragraphs(self, lines):
        ends = ["</p><p>" if self.rng.random() < 0.3 or s[-1] != "." else " " for s in lines]
        return f"<p>{''.join(escape(s) + end for s, end in zip(lines, ends, strict=True))}</p>"

    def _list(self, articles, language):
        titles = [" ".join(" ".join(a.lines[language]).split()[:10]) for a in articles]
        items = zip(articles, map(escape, titles), strict=True)
        links = (f'<li><a href="{a.paths[language]}">{title}</a></li>' for a, title in items)
        return f"<ul>{''.join(links)}</ul>"

    def _page(self, language, title, body, head="", aside=""):
        menu = "".join(
            f'<li><a href="/{language}/{n}-0">{name}</a>' for n, name in enumerate(MENU[language])
        )
        return (
            f'<!doctype html><html lang="{language}"><head><title>{escape(title)}</title>{head}'
            f'</head><body><div class="menu"><ul>{menu}</ul></div>{body}<aside>{aside}</aside>'
            f'<div class="footer"><p>{FOOTER[language]}</p></div></body></html>'
        )
