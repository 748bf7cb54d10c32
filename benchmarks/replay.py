"""Whether real sites look the same from the archive: in `serve`, in pywb and in the offline copy.

Each site is crawled with its assets and then stopped. Chromium opens the pages that between them use the most
resources. The screenshots are kept, to be looked at.
"""

import base64
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from html import unescape
from pathlib import Path
from typing import NamedTuple

import salticid
from benchmarks import grounds, nodes, serve
from benchmarks.chromium import chromiums
from salticid.reports.resources import Resources
from salticid.store.reader import reading
from tests.archives import readers

PORT = 8080
PAGES = 8
VIEW = {"width": 1280, "height": 1600}
UP = {
    "wordpress": ("bash", grounds.GROUNDS / "cms/wordpress/up"),
    "mediawiki": ("bash", grounds.GROUNDS / "cms/mediawiki/up"),
    "docusaurus": ("bash", grounds.GROUNDS / "docs/docusaurus/up"),
    "mkdocs": ("bash", grounds.GROUNDS / "docs/mkdocs/up"),
    "dokuwiki": (
        "env",
        f"KIT={grounds.GROUNDS / 'cms'}",
        "bash",
        Path(__file__).parents[1] / "tests/refresher/dokuwiki/up",
    ),
}

# A picture whose address was dropped asks for nothing, so it shows only here.
_BROKEN = """async () => {
    const images = [...document.images];
    images.forEach((image) => (image.loading = "eager"));
    await Promise.allSettled([...images.map((image) => image.decode()), document.fonts.ready]);
    const fonts = [...document.fonts].filter((font) => font.status === "error");
    return [...images.filter((image) => !image.naturalWidth).map((image) => `the image "${image.alt}"`),
        ...fonts.map((font) => `the font ${font.family}`)];
}"""
_DIFFERENCE = """async (pictures) => {
    const [one, other] = await Promise.all(pictures.map(async (png) => {
        const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
        const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
        canvas.drawImage(image, 0, 0);
        return new Uint32Array(canvas.getImageData(0, 0, image.width, image.height).data.buffer);
    }));
    return one.reduce((count, pixel, at) => count + (pixel !== other[at]), 0) / one.length;
}"""


class Look(NamedTuple):
    faults: set[str]  # The resources that did not load.
    screenshot: bytes


class Outcome(NamedTuple):
    """Of one viewer on one site."""

    missing: set[str]  # Those that the live site does give.
    differences: list[float]  # For each page, the share of pixels that differ from the live one.
    without_scripts: list[float]  # The same, where the live page runs no script.


def measure(name: str, home: Path) -> dict[str, Outcome]:
    """By viewer. The crawl, its exports and the screenshots are left in `home`."""
    work = grounds.WORK / name
    if name in ("docusaurus", "mkdocs"):  # These are built as they start.
        with grounds.server([*UP[name], str(port := grounds.free_port()), work], port):
            pass
    else:
        subprocess.run(["env", "FETCH_ONLY=1", *UP[name], "1", work], check=True, capture_output=True)
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir(parents=True)
    readers.installed("bin/wayback")
    return nodes.isolated(_measure, name, work, home)


def _measure(name: str, work: Path, home: Path) -> dict[str, Outcome]:
    nodes.require_isolation()
    (work / "truth.json").unlink(missing_ok=True)  # Others edit the site, so it is seeded afresh.
    with grounds.server([*UP[name], str(PORT), work], PORT):
        site = salticid.crawl(f"http://127.0.0.1:{PORT}/", home / "crawl", delay=0, assets=True)
        pages = _most_varied(home / "crawl")
        with chromiums() as (chromium,):
            live = _looks(chromium, pages, home / "live")
            still = _looks(chromium, pages, home / "still", java_script_enabled=False)
    site.export(home / "site.wacz")
    site.export(home / "copy", format="offline")
    with _viewers(home) as viewers, chromiums() as (chromium,):
        seen = {viewer: _looks(chromium, list(map(at, pages)), home / viewer) for viewer, at in viewers.items()}
        seen["offline"][0].faults.update(_left_out(home / "copy"))
        tab = chromium.new_page()

        def differences(looks: list[Look], others: list[Look]) -> list[float]:
            pairs = zip(looks, others, strict=True)
            return [
                tab.evaluate(_DIFFERENCE, [base64.b64encode(one.screenshot).decode() for one in two]) for two in pairs
            ]

        broken_anyway = {fault for look in live + still for fault in look.faults}
        return {
            viewer: Outcome(
                {fault for look in looks for fault in look.faults} - broken_anyway,
                differences(looks, live),
                differences(looks, still),
            )
            for viewer, looks in seen.items()
        }


def _most_varied(folder: Path) -> list[str]:
    """The first page, and then each time the one that adds the most resources, or else is the largest.

    A page with a resource that robots.txt forbids cannot be whole, so it is named and left out.
    """
    with reading(folder) as reader, closing(Resources(reader)) as resources:
        versions = [version for version in reader.versions() if version.content_type == "text/html"]
        found = {version.url: resources.of(version) for version in versions}
    forbidden = [url for url in found if any(resource.reason == "robots" for resource in found[url])]
    print(*(f"robots.txt forbids a part of {url}\n" for url in forbidden), sep="", end="")
    needs = {url: {resource.url for resource in found[url]} for url in found if url not in forbidden}
    sizes, chosen = {version.url: version.place.length for version in versions}, [versions[0].url]
    while len(chosen) < min(PAGES, len(needs)):
        covered = set().union(*(needs[url] for url in chosen))
        chosen.append(max(needs.keys() - chosen, key=lambda url: (len(needs[url] - covered), sizes[url], url)))
    return chosen


def _looks(chromium, addresses: list[str], folder: Path, **options: object) -> list[Look]:
    folder.mkdir()
    with chromium.new_context(viewport=VIEW, **options) as context:
        if "/replay/2100/" in addresses[0]:  # For the cookie.
            context.request.get(f"{addresses[0].partition('/replay/')[0]}/?token={serve.TOKEN}")
        return [_look(context, address, folder / f"{number}.png") for number, address in enumerate(addresses)]


def _look(context, address: str, screenshot: Path) -> Look:
    faults = set()
    with closing(context.new_page()) as tab:
        tab.set_default_timeout(120_000)
        tab.on("response", lambda response: response.status >= 400 and faults.add(_original(response.url)))
        tab.on("requestfailed", lambda request: "ABORTED" in request.failure or faults.add(_original(request.url)))
        tab.goto(address, wait_until="networkidle")
        faults.update(tab.evaluate(_BROKEN))
        return Look(faults, tab.screenshot(path=screenshot, animations="disabled"))


def _left_out(copy: Path) -> Iterator[str]:
    """The copy asks for nothing that it lacks, so its own list counts too, for all its pages."""
    for url, why in re.findall(r"<li>([^< ]+) <small>([^<]+)", (copy / "index.html").read_text()):
        if not why.startswith(("HTTP 404", "forbidden by robots.txt")):
            yield unescape(url)


def _original(address: str) -> str:
    """The URL that an archive's address stands for."""
    return re.sub(r"^http://[^/]+/(?:c|replay(?:/~[\w-]+)?)/\d*(?:\w\w_)?/(?=https?:)", "", address)


@contextmanager
def _viewers(home: Path) -> Iterator[dict[str, Callable[[str], str]]]:
    """For each, what gives the address at which it shows a URL."""
    listed = re.findall(r'<li><a href="([^"]+)">[^<]*</a> <small>([^<]+)', (home / "copy/index.html").read_text())
    files = {unescape(url): f"{home.as_uri()}/copy/{unescape(name)}" for name, url in listed}
    with serve.serving(home / "crawl") as origin, readers.pywb(home / "collection", home / "site.wacz") as pywb:
        yield {
            "serve": lambda url: f"{origin}/replay/2100/{url}",
            "pywb": lambda url: f"http://127.0.0.1:{pywb.port}/c/2100/{url}",
            "offline": files.__getitem__,
        }


def main(*names: str) -> None:
    for name in names or UP:
        home = grounds.WORK / "replay" / name
        for viewer, (missing, differences, without_scripts) in measure(name, home).items():
            worst = f"{max(differences):.2%} of pixels differ at most, {max(without_scripts):.2%} with no scripts"
            print(f"{name:<12}{viewer:<9}{len(differences)} pages, {len(missing)} missing; {worst}", flush=True)
            print(*(f"    {fault}\n" for fault in sorted(missing)), sep="", end="")
        print(f"The screenshots are in {home}")
