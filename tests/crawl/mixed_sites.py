"""Seeded sites that mix the kinds of page on which guesses go wrong. Each page of the finite part has one fact.

A fact is a number of six digits, so no word tells the pages apart.
"""

import itertools
import random
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

from tests.crawl.traps import DOORS, TRAPS
from tests.server import Reply, prose, redirect

TIPS = [
    "Muista sulkea ovi perässäsi.",
    "Kahvi on parasta kuumana.",
    "Lue aina ohjeet ensin läpi.",
    "Älä unohda avaimia.",
]
NOISES = {
    "counter": lambda turn, rng: f"<p class='seen'>Katsottu {turn} kertaa</p>",
    "clock": lambda turn, rng: f"<p class='now'>Kello on {datetime.now(UTC):%H:%M:%S.%f}</p>",
    "token": lambda turn, rng: f"<p class='key'>Tunniste {rng.randbytes(8).hex()}1</p>",
    "tip": lambda turn, rng: f"<p class='tip'>{TIPS[turn % len(TIPS)]}</p>",
}


class MixedSite:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.pages, self.facts, self.doors = {}, {}, []  # Pages are (title, text, links), by path.
        self.noindex = set()
        self._numbers = iter(rng.sample(range(100_000, 1_000_000, 10), 1000))
        self.kinds = rng.sample(KINDS, 2)
        for kind in self.kinds:
            kind(self)
        self.traps = rng.sample(DOORS, rng.randint(0, 2))
        self.noises = {name: rng.choice(["main", "footer"]) for name in rng.sample(sorted(NOISES), rng.randint(0, 2))}
        self.has_soft_404 = rng.random() < 0.3
        self.outage = None
        self.add("/", "Etusivu", f"{prose(seed)} Perustettu {{}}.", *self.doors, *self.traps)
        self._turns = {}

    def __repr__(self):
        return f"{[kind.__name__ for kind in self.kinds]} {self.traps} {self.noises} soft 404: {self.has_soft_404}"

    def add(self, path, title, text, *links):
        self.pages[path] = title, text, links
        if "{}" in text:
            self.facts[path] = str(next(self._numbers))

    def edit(self, count):
        """Change one character of some facts. Returns their paths."""
        paths = self.rng.sample(sorted(self.facts), min(count, len(self.facts)))
        for path in paths:
            self.facts[path] = self.facts[path][:-1] + str(self.rng.randint(1, 9))
        return paths

    def __call__(self, request):
        _, _, path, query, _ = urlsplit(request.path)
        if path in ("/robots.txt", "/sitemap.xml"):
            return Reply("", 404)
        if self.outage == "redirect" and path != "/sisaan":
            return redirect(f"/sisaan?seuraava={path}")
        if self.outage:
            return self._dressed(request.path, "Hetkinen", "<p>Palvelu on huollossa, palaamme pian.</p>")
        if request.path in self.pages:
            title, text, links = self.pages[request.path]
            return self._dressed(request.path, title, text.format(self.facts.get(request.path)), *links)
        if any(path.startswith(door) for door in self.traps):
            return TRAPS[path.split("/")[1]](path, dict(parse_qsl(query)))
        return self._dressed(request.path, "Hups", "<p>Sivua ei löytynyt.</p>", "/") if self.has_soft_404 else None

    def _dressed(self, path, title, text, *links):
        turn = next(self._turns.setdefault(path, itertools.count(len(self._turns))))
        noise = {"main": "", "footer": ""}
        for name, place in self.noises.items():
            noise[place] += NOISES[name](turn, self.rng)
        anchors = " ".join(f'<a href="{link}">{prose(link, 2)}</a>' for link in links)
        content = f"<h1>{title}</h1>{text if text.startswith('<') else f'<p>{text}</p>'}{noise['main']}"
        head = "<meta charset=utf-8>" + "<meta name=robots content=noindex>" * (path in self.noindex)
        return (
            f"<!doctype html>{head}<title>{title}</title><main>{content}</main><nav>{anchors}</nav>"
            f"<footer>{noise['footer']}</footer>"
        )


def _names(seed, count):
    return list(dict.fromkeys(prose(seed, 2 * count).lower().strip(".").split()))[:count]


def versions(site):
    """Manuals that differ in a number on each page. The second is linked from the end of the first."""
    names = _names("manual", site.rng.randint(40, 50))
    for version, after in (("v1", "/v2/" + names[0]), ("v2", "/")):
        for name, following in zip(names, [*(f"/{version}/{name}" for name in names[1:]), after], strict=True):
            site.add(f"/{version}/{name}", name.title(), f"{prose(name, 60)} Aikaraja on {{}} sekuntia.", following)
    site.doors.append("/v1/" + names[0])


def sizes(site):
    for item in range(site.rng.randint(8, 12)):
        paths = [f"/tuote/{item}", *(f"/tuote/{item}?koko={size}" for size in ("s", "m", "l", "xl"))]
        for path in paths:
            site.add(path, f"Paita {item}", f"{prose('shirts', 60)} Hinta {{}} mk.", *paths)
        site.doors.append(paths[0])


def sizes_and_colours(site):
    paths = {(size, colour): f"/takki?koko={size}&vari={colour}" for size in "abcdefg" for colour in "uvwxyz"}
    for (size, colour), path in paths.items():
        others = (other for key, other in paths.items() if size in key or colour in key)
        site.add(path, "Takki", f"{prose('coats', 40)} Hinta {{}} mk.", *others)
    site.doors.append(paths["a", "u"])


def translations(site):
    """Only a few pages have been translated."""
    names = _names("wiki", site.rng.randint(25, 35))
    translated = site.rng.sample(names, 3)
    for name in names:
        path, other = f"/wiki/{name}", f"/wiki/{name}?kieli=sv"
        site.add(path, name.title(), prose(name) + (" Numero {}." if name in translated else ""), other)
        site.add(other, name.title(), f"{prose(other)} Nummer {{}}." if name in translated else prose(name), path)
        site.doors.append(path)


def tables(site):
    for month in range(1, site.rng.randint(3, 4)):
        days = [f"/saa/2025/{month:02}/{day:02}" for day in range(1, 29)]
        for day in days:
            site.add(day, "Havainnot", "<table><tr><th>Asema<th>Lukema<tr><td>Kumpula<td>{}</table>")
        site.add(f"/saa/2025/{month:02}/", f"Kuukausi {month}", "", *days)
        site.doors.append(f"/saa/2025/{month:02}/")


def bare_pages(site):
    """Each has only its fact, and leads to the next."""
    by_number = site.rng.random() < 0.5
    paths = [f"/koodi/{name}" for name in (range(50) if by_number else _names("codes", 50))]
    for path, following in zip(paths, [*paths[1:], "/"], strict=True):
        site.add(path, "Koodi", "{}", following)
    site.doors.append(paths[0])


def talks(site):
    paths = [f"/agenda?session_id=a1{site.rng.randbytes(11).hex()}" for _ in range(12)]
    for path, following in zip(paths, [*paths[1:], "/"], strict=True):
        site.add(path, "Esitelmä", f"{prose(path, 20)} Sali {{}}.", following)
    if site.rng.random() < 0.5:
        site.add("/agenda", "Ohjelma", "Ohjelma {} julkaistaan pian.")
        site.doors.append("/agenda")
    site.doors.append(paths[0])


def articles_about_errors(site):
    for number, title in enumerate(["404 Not Found - HTTP", "Page not found", "Error 404", "Seite nicht gefunden"]):
        site.add(f"/virheet/{number}", title, f"{prose(title, 20)} Koodi {{}}.")
        site.doors.append(f"/virheet/{number}")


def articles_with_tools(site):
    """Each has a history and a print view, which are machinery, and notes that only a robots tag calls so."""
    for name in _names("tools", site.rng.randint(15, 25)):
        path, history, printed, notes = (
            f"/juttu/{name}",
            f"/historia?sivu={name}",
            f"/tulosta/{name}",
            f"/juttu/{name}/muistio",
        )
        site.add(path, name.title(), f"{prose(path)} Vuonna {{}}.", "/", history, printed, notes)
        site.add(history, f"Historia: {name.title()}", f"<p>{prose('history')}</p>", path)
        site.add(printed, name.title(), prose(path))
        site.add(notes, "Muistio", f"{prose(notes)} Asian numero on nyt {{}}.", path)
        site.noindex |= {history, notes}
        site.doors.append(path)


def listings(site):
    """Tags list excerpts of posts, and some also say something of their own."""
    names = _names("posts", 20)
    for name in names:
        site.add(f"/blogi/{name}", name.title(), f"{prose([name])} Luku {{}}.", "/")
    for tag in range(10):
        entries = (
            f"<h2><a href='/blogi/{name}'>{name.title()}</a></h2><p>{prose([name])[:70]}…</p>" for name in names[tag::5]
        )
        site.add(f"/aihe/{tag}", f"Aihe {tag}", site.rng.choice(["", "<p>{}</p>"]) + "".join(entries))
        site.doors.append(f"/aihe/{tag}")


KINDS = [versions, sizes, sizes_and_colours, translations, tables, bare_pages, talks, articles_about_errors]
KINDS += [articles_with_tools, listings]
