"""Parts of sites that never end. Each takes a path and a query, and gives a page."""

import random
from datetime import date, timedelta
from urllib.parse import urlencode

from tests.server import html, prose

PRODUCTS = [prose(f"product {n}", 6) for n in range(24)]


def calendar(path, query):
    day = date.fromisoformat(query.get("on", "2026-01-01"))
    links = (f"/calendar?on={day + timedelta(step)}" for step in (-30, -1, 1, 30))
    return html(f"{day:%A %d %B %Y}", *links, text=f"No events. Rendered at 12:{day.day:02}.")


def months(path, query):
    year, month = map(int, path.split("/")[2:4]) if path != "/months" else (2026, 1)
    name = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split()[month - 1]
    return html(f"{name} {year}", f"/months/{year + month // 12}/{month % 12 + 1}", text="Keine Termine")


def counter(path, query):
    number = int(query.get("n", 1))
    return html(f"Figures for {number}", f"/counter?n={number + 1}", text=f"Visitors: {number * 7919 % 1000}")


def mirror(path, query):
    return html("Mirror", "left/", "right/", text=f"You are at {path}")


def shop(path, query):
    facets = {
        "sort": ["price", "name", "age"],
        "colour": list("rgbyk"),
        "size": list("smlx"),
        "brand": list("abcdef"),
        "page": "123",
    }
    rng = random.Random(str(sorted(query.items())))
    items = rng.sample(PRODUCTS, 8) if query else PRODUCTS
    links = (f"/shop?{urlencode(query | {name: value})}" for name, values in facets.items() for value in values)
    return html("Shop", *links, text=f"Showing {' '.join(query.values())}</p><p>" + "</p><p>".join(items))


def farm(path, query):
    names = prose(path, 12).lower().strip(".").split()
    return html("Links", *(f"/farm/{name}/{name[::-1]}" for name in names), text="The best links")


def babble(path, query):
    return html(prose(path, 3), *(f"/babble/{name}" for name in prose(path, 8).lower().strip(".").split()))


TRAPS = {trap.__name__: trap for trap in (calendar, months, counter, mirror, shop, farm, babble)}
DOORS = ["/calendar", "/months", "/counter", "/mirror/", "/shop", "/farm/", "/babble/"]
