"""Small webs with a topic in one corner."""

import random

from tests.server import prose

SUBJECTS = {
    "birds": "bird birds feathers beak nest wings plumage eggs migration flock",
    "cars": "car cars engine gearbox wheels brakes petrol chassis driver garage",
    "cooking": "cooking recipe oven flour butter sauce onions simmer kitchen dough",
    "money": "money bank interest loans savings shares taxes budget credit pension",
}


def text_on(subject, seed, words=60):
    """The subject's words among others that mean nothing."""
    rng = random.Random(f"{subject} {seed}")
    own, filler = SUBJECTS[subject].split(), prose(f"{subject} {seed}", words).split()
    mixed = (rng.choice(own) if rng.random() < 0.35 else rng.choice(["the", "of", word]) for word in filler)
    return " ".join([own[0], *mixed, own[0]])


def article(title, text, links=(), menu=(), lang="en"):
    """`links` are (URL, text)."""
    anchors = "".join(f'<p><a href="{url}">{label}</a></p>' for url, label in links)
    nav = "".join(f'<a href="{url}">{label}</a> ' for url, label in menu)
    return f'<!doctype html><html lang="{lang}"><title>{title}</title><nav>{nav}</nav><p>{text}</p>{anchors}'


def library(size=25):
    """A section for each subject, with the birds last. Only the home page's links name the subjects."""
    menu = [("/", "Home")]
    routes = {"/": article("Library", prose("home"), [(f"/{name}/0", name) for name in reversed(SUBJECTS)])}
    for name in SUBJECTS:
        for number in range(size):
            rng = random.Random(f"{name} {number}")
            links = [f"/{name}/{child}" for child in (2 * number + 1, 2 * number + 2) if child < size]
            links.insert(0, f"/{rng.choice(list(SUBJECTS)[1:])}/{rng.randrange(size)}")
            labelled = [(link, prose(link, 2)) for link in links]
            routes[f"/{name}/{number}"] = article(prose((name, number), 2), text_on(name, number), labelled, menu)
    return routes


def share(paths, part="/birds/"):
    return sum(part in path for path in paths) / len(paths)


def scores(site):
    return {page.url.split("/", 3)[3]: page.score for page in site.pages()}
