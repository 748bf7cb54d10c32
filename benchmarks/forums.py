"""`forum` and `--like` on real forum software, beside breadth first and the figures of the literature."""

import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote

import salticid
from benchmarks import grounds
from tests.forum.planner.others import Shop
from tests.server import Site

ENGINES = ("fossil", "machina", "spirit", "hyperkitty")
# Precision and recall, each on its authors' own sites.
PUBLISHED = {
    "BFC (Guo et al. 2006)": ("90%", "over 70%"),
    "iRobot (Cai et al. 2008)": ("70%", "over 85%"),
    "FoCUS (Jiang et al. 2012)": ("98%", "95%"),
}
_TOKEN = re.compile(r"zq\d{5}x")
# Five posts in five threads of django-machina, through its own models.
_ADD_POSTS = """
import sys
sys.path.insert(0, {kit!r})
import forumkit
forumkit.serve_wsgi = lambda *_: None
sys.argv, __file__ = [{up!r}, "1", {work!r}], {up!r}
exec(open(__file__).read())
from django.contrib.auth.models import User
from machina.apps.forum_conversation.models import Post, Topic
for number, topic in enumerate(Topic.objects.order_by("-posts_count")[::13], 1):
    Post.objects.create(topic=topic, subject="Re", poster=User.objects.first(), content=f"See zq9000{{number}}x.")
"""


class Ground:
    def __init__(self, engine: str, base: str, work: Path) -> None:
        self.engine, self.base, self.work = engine, base, work
        self.truth = json.loads((work / "truth.json").read_text())
        self.threads = {unquote(page) for thread in self.truth["threads"] for page in thread["pages"]}
        self.useful = self.threads | set(map(unquote, self.truth["index_pages"]))

    def crawl(self, start: str, out: Path, **options: object) -> tuple[salticid.Site, list[str]]:
        """The folder, and the path of each request in this run."""
        before = salticid.open(out).status().requests if out.exists() else 0
        site = salticid.crawl(self.base + self.truth[start], out, delay=0, **options)
        return site, [unquote(fetch.url.removeprefix(self.base)) for fetch in site.fetches()][before:]

    def breadth_first(self) -> int:
        """It takes thousands of requests, and does not depend on Salticid, so it is measured once for each ground."""
        report, script = self.work / "breadth-first.txt", grounds.GROUNDS / "forums" / "measure.py"
        if not report.exists():
            command = [sys.executable, "-B", script, "bfs", self.base, self.work / "truth.json"]
            report.write_text(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
        return int(re.findall(r"(\d+) requests", report.read_text())[0])

    def add_five_posts(self) -> set[str]:
        home = grounds.GROUNDS / "forums"
        code = _ADD_POSTS.format(kit=str(home), up=str(home / self.engine / "up"), work=str(self.work))
        subprocess.run([self.work / "venv" / "bin" / "python", "-B", "-c", code], check=True)
        return {f"zq9000{number}x" for number in range(1, 6)}


@contextmanager
def serving(engine: str) -> Iterator[Ground]:
    port, work = grounds.free_port(), grounds.WORK / f"bench-{engine}"
    with grounds.server([sys.executable, grounds.GROUNDS / "forums" / engine / "up", str(port), work], port):
        yield Ground(engine, f"http://127.0.0.1:{port}", work)


def score_posts(site: salticid.Site, truth: dict) -> str:
    rows = [(token, row) for row in site.posts() for token in set(_TOKEN.findall(row.text))]
    found = dict(rows)
    pairs = [(post, found[post["token"]]) for post in truth["posts"] if post["token"] in found]
    right = sum(row.author == post["author"] and (row.posted_at or "")[:16] == post["date"][:16] for post, row in pairs)
    f1 = fmean(_f1(post["text"], row.text) for post, row in pairs)
    return f"{len(pairs) / len(truth['posts']):.1%} | {len(rows) - len(found)} | {right / len(pairs):.1%} | {f1:.3f}"


def _f1(truth: str, text: str) -> float:
    ours, theirs = (Counter(re.findall(r"\w+", one.lower())) for one in (text, truth))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def forum(ground: Ground, scratch: Path) -> Iterator[str]:
    useful, breadth = len(ground.useful), ground.breadth_first()
    for start in ("entry", "sample_thread"):
        site, asked = ground.crawl(start, scratch / start, forum=True)
        plan = next((scratch / start / "learned").glob("*.plan.json"))
        _, planned = ground.crawl(start, scratch / f"{start}-planned", plan=plan)
        precision = len(ground.useful.intersection(planned)) / len(planned)
        yield (
            f"| {ground.engine} | {start} | {useful} | {breadth} | {len(asked)} | {int(1.3 * useful + 30)} "
            f"| {precision:.1%} of {len(planned)} | {score_posts(site, ground.truth)} |"
        )


def like(ground: Ground, scratch: Path) -> str:
    _, asked = ground.crawl("entry", scratch / "like", like=ground.base + ground.truth["sample_thread"])
    # HyperKitty's second view of each thread holds nothing that it does not show to a crawler in the first.
    views = {page for page in ground.threads if page.endswith("?noscript")}
    return _like_row(ground.engine, ground.threads - views, len(ground.useful - views), asked)


def like_in_a_shop(flat: bool, scratch: Path) -> str:
    shop = Shop(flat, shelves=12, products=300)
    server = Site(otherwise=lambda request: shop.answer(request.path))
    salticid.crawl(server.url, scratch / f"shop-{flat}", like=shop.sample, delay=0)
    server.stop()
    name = "made-up shop" + ", flat addresses" * flat
    return _like_row(name, shop.targets(), shop.perfect(), [entry.path for entry in server.log])


def _like_row(name: str, targets: set[str], perfect: int, asked: list[str]) -> str:
    found = len(targets.intersection(asked)) / len(targets)
    return f"| {name} | {found:.1%} of {len(targets)} | {len(asked)} | {perfect} | {len(asked) / perfect:.2f} |"


def second_run(ground: Ground, scratch: Path) -> str:
    first = salticid.open(scratch / "entry").status().requests
    database = ground.work / "forum.db"
    shutil.copy(database, scratch / "forum.db")
    try:
        added = ground.add_five_posts()
        site, asked = ground.crawl("entry", scratch / "entry", forum=True)
    finally:
        shutil.copy(scratch / "forum.db", database)
    found = added.intersection(itertools.chain.from_iterable(_TOKEN.findall(row.text) for row in site.posts()))
    return f"Second run on {ground.engine}: {len(found)} of 5 new posts in {len(asked)} requests, after {first}."


def main() -> None:
    rows, likes, notes = [], [], []
    with tempfile.TemporaryDirectory() as home:
        for engine in ENGINES:
            with serving(engine) as ground:
                scratch = Path(home, engine)
                rows += forum(ground, scratch)
                likes.append(like(ground, scratch))
                if engine == "machina":
                    notes.append(second_run(ground, scratch))
        likes += [like_in_a_shop(flat, Path(home)) for flat in (False, True)]
    print("\n| Engine | Start | Useful pages | Breadth first | Requests | Allowed | Useful, with the plan", end=" ")
    print("| Posts | Twice | Author and time | Text F1 |", "|---" * 11 + "|", *rows, sep="\n")
    print("\n| Published | Precision | Recall |\n|---|---|---|")
    print(*(f"| {name} | {precision} | {recall} |" for name, (precision, recall) in PUBLISHED.items()), sep="\n")
    print("\n| --like on | Targets found | Requests | Perfect path | Ratio |\n" + "|---" * 5 + "|")
    print(*likes, "", *notes, sep="\n")


if __name__ == "__main__":
    main()
