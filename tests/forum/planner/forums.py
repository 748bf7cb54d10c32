"""Made-up forums. Addresses, markup, language and pager are chosen apart, so that they can be combined freely."""

import hashlib
import itertools
import random
import threading
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from tests.forum.planner import styles
from tests.forum.planner.sites import MadeUp, a, pages_of, phrase, slug
from tests.server import prose, redirect

THREADS_A_PAGE, POSTS_A_PAGE = 5, 4
AUTHORS = [
    phrase(f"author {number}", 1).lower() + "_" * (number % 2) + str(number) * (number % 3) for number in range(12)
]


@dataclass(eq=False)
class Board:
    id: int
    name: str
    parent: "Board | None" = None


@dataclass(eq=False)
class Thread:
    id: int
    name: str
    board: Board
    posts: list = field(default_factory=list)


@dataclass
class Post:
    id: int
    author: str
    time: datetime

    @property
    def text(self):
        return f"{prose(self.id, 12)} See zq{self.id}x. {prose(-self.id, 5 + self.id % 17)}"


class Forum(MadeUp):
    def __init__(self, addresses, skin="table", language="en", pager="window", *, root="/", session=None, latest=False,
                 nested=False, sizes=(12, 0, 4, 6, 2), seed=1):  # fmt: skip
        super().__init__()
        self.lock = threading.Lock()
        self.scheme, self.skin, self.words = styles.ADDRESSES[addresses], styles.SKINS[skin], styles.WORDS[language]
        self.language, self.pager_style, self.root = language, styles.PAGERS[pager], root
        self.session, self.latest, self.nested = session, latest, nested
        self.rng, self.ids, self.hits = random.Random(seed), itertools.count(100), 0
        self.boards = [Board(number, phrase(f"board {number}", 1 + number % 2)) for number in range(1, len(sizes) + 1)]
        self.boards[-1].parent = self.boards[2]
        homes = [board for board, size in zip(self.boards, sizes, strict=True) for _ in range(size)]
        self.threads = []
        for board in self.rng.sample(homes, len(homes)):
            self.start(board, self.rng.choice([1, 1, 2, 3, 3, 4, 6, 9]))
        self.longest = self.start(self.boards[3], 26)
        self.entry = self.url("home", self.home)
        self.at("/", self.portal) if root != "/" else self.at("/", self.home)
        self.useful()

    def start(self, board, length):
        number = len(self.threads) + 21
        self.threads.append(thread := Thread(number, phrase(f"thread {number}", 3 + number % 3), board))
        for _ in range(length):
            self.reply(thread)
        return thread

    def reply(self, thread):
        number = next(self.ids)
        time = datetime(2024, 3, 1) + timedelta(minutes=437 * number)
        thread.posts.append(Post(number, self.rng.choice(AUTHORS), time))

    def tokens(self):
        return {f"zq{post.id}x" for thread in self.threads for post in thread.posts}

    def useful(self):
        boards = [(board, n) for board in [*self.boards, *[None] * self.latest] for n in range(len(self.lists(board)))]
        threads = [(thread, n) for thread in self.threads for n in range(len(pages_of(thread.posts, POSTS_A_PAGE)))]
        return {self.entry, *itertools.starmap(self.board_url, boards), *itertools.starmap(self.thread_url, threads)}

    def lists(self, board):
        threads = [thread for thread in self.threads if board in (thread.board, None)]
        return pages_of(sorted(threads, key=lambda thread: -thread.posts[-1].id), THREADS_A_PAGE)

    # Addresses.

    def url(self, kind, view, *arguments, thing=None, page=0, size=1, **more):
        """Pages count from 0. A first page has a second address, which pagers use."""
        if thing:
            more |= {
                "id": thing.id,
                "slug": slug(thing.name),
                "hash": hashlib.sha1(thing.name.encode()).hexdigest()[:12],
            }
            board = getattr(thing, "board", thing)
            more |= {"board": board.id, "section": slug(board.name)}
        cursor = "c" + hashlib.sha1(f"{thing and thing.id} {page}".encode()).hexdigest()[:11]
        address = self.scheme[kind].format(n=page + 1, n0=page, offset=page * size, cursor=cursor, **more)
        return self.at(self.root + address, view, *arguments)

    def board_url(self, board, page=0, paged=False):
        kind = ("board" if board else "home") + "+" * bool(page or paged)
        if not board and not page:
            return self.url("home", self.home)
        return self.url(kind, self.board, board, page, thing=board, page=page, size=THREADS_A_PAGE)

    def thread_url(self, thread, page=0, paged=False):
        kind = "thread+" if page or paged else "thread"
        return self.url(kind, self.thread, thread, page, thing=thread, page=page, size=POSTS_A_PAGE)

    def post_url(self, thread, post):
        page = thread.posts.index(post) // POSTS_A_PAGE
        view = (lambda *_: redirect(self.thread_url(thread, page))) if self.scheme.get("redirects") else self.thread
        return self.url("post", view, thread, page, thing=thread, post=post.id) + f"#p{post.id}"

    def user(self, name):
        return self.link(self.url("user", self.profile, name, user=AUTHORS.index(name) + 2, name=name), name)

    def errand(self, name, number=""):
        address = self.url(
            "errand", self.frame, name, [], f"<form><p>{prose(name)}</p></form>", what=name, number=number
        )
        return self.link(address, self.words.get(name, name))

    def link(self, address, text, attributes=""):
        address, mark, anchor = address.partition("#")
        if self.session:  # A new one on each page, as for a visitor without cookies.
            address += f"{'&' if '?' in address else '?'}{self.session}={hashlib.md5(b'%d' % self.hits).hexdigest()}"
        return a(address + mark + anchor, text, attributes)

    # Pages.

    def answer(self, path):
        with self.lock:  # A page has one session, however many are being served.
            self.hits += 1
            return super().answer(path)

    def frame(self, title, board, body):
        trail = [self.link(self.entry, self.words["home"])]
        trail += [self.link(self.board_url(one), one.name) for one in (board and (board.parent, board)) or () if one]
        menu = [self.errand(name) for name in ("search", "help", "members", "login", "register")]
        menu += [a("/", "Example")] if self.root != "/" else []
        page = self.skin["page"].format(title=title, menu=" ".join(menu), trail=" › ".join(trail), body=body)
        return (
            f'<!doctype html><html lang="{self.language}"><meta charset="utf-8"><title>{title} - Example</title>{page}'
        )

    def portal(self, number=0):
        stories = "".join(
            f"<article><h2>{a(self.at(f'/news/{n}', self.portal, n), phrase(f'news {n}', 5))}</h2><p>"
            f"{prose(f'n{n}')}</p>"
            "</article>"
            for n in range(number + 1, number + 9)
        )
        menu = [a(self.at(f"/{name}/", self.portal, 100 * len(name)), name) for name in ("about", "pricing", "jobs")]
        menu.append(a(self.entry, self.words["forum"]))
        return f"<title>Example</title><nav>{' '.join(menu)}</nav><main>{stories}</main>"

    def home(self):
        return self.board(None, 0)

    def board(self, board, page, order=1):
        rows = [self.board_row(one) for one in self.boards if one.parent is board and not page]
        body = self.skin["boards"].format("".join(rows)) if rows else ""
        if board or self.latest:
            lists = self.lists(board)[::order]
            body += self.skin["threads"].format("".join(map(self.thread_row, lists[page])))
            body += self.pager_style(self, page, len(lists), lambda n: self.board_url(board, n, paged=True))
        if board:
            body += self.link(self.url("sort", self.board, board, 0, -1, thing=board), self.words["sort"])
            body += " " + self.errand("new", board.id)
        return self.frame(board.name if board else self.words["forum"], board and board.parent, body)

    def board_row(self, board):
        newest = self.lists(board)[0][:1]
        last = "".join(
            self.link(self.post_url(one, one.posts[-1]), one.name) + self.byline(one.posts[-1]) for one in newest
        )
        name = self.link(self.board_url(board), board.name)
        return self.skin["board"].format(name=name, about=prose(board.name, 7), count=len(self.lists(board)), last=last)

    def thread_row(self, thread):
        count, last = len(pages_of(thread.posts, POSTS_A_PAGE)), thread.posts[-1]
        pages = " ".join(self.link(self.thread_url(thread, n, True), n + 1) for n in range(min(count, 3)) if count > 1)
        return self.skin["thread"].format(
            name=self.link(self.thread_url(thread), thread.name),
            pages=pages if self.pager_style is styles.window else "",
            starter=self.user(thread.posts[0].author),
            replies=len(thread.posts) - 1,
            views=1000 + self.hits,
            last=self.byline(last) + self.link(self.post_url(thread, last), "➚"),
            parity=("odd", "even")[thread.id % 2],
        )

    def byline(self, post):
        return f" {self.user(post.author)} <span>{post.time.strftime(self.words['time'])}</span> "

    def thread(self, thread, page):
        pages = pages_of(thread.posts, POSTS_A_PAGE)
        posts = ""
        for post in reversed(pages[page]):
            inner, after = (posts, "") if self.nested and post.id % 2 else ("", posts)
            posts = self.post(thread, post, inner) + after
        tools = self.link(self.url("print", self.printed, thread, thing=thread), self.words["print"])
        tools += " " + self.errand("reply", thread.id)
        pager = self.pager_style(self, page, len(pages), lambda n: self.thread_url(thread, n, paged=True))
        return self.frame(thread.name, thread.board, self.skin["posts"].format(posts) + pager + f"<div>{tools}</div>")

    def post(self, thread, post, replies=""):
        return self.skin["post"].format(
            id=post.id,
            author=self.user(post.author),
            time=post.time.strftime(self.words["time"]),
            link=self.link(self.post_url(thread, post), f"#{thread.posts.index(post) + 1}"),
            text=post.text,
            buttons=f"{self.errand('quote', post.id)} {self.errand('report', post.id)}",
            replies=replies,
        )

    def printed(self, thread):
        posts = (f"<div><b>{post.author}</b> {post.time}<div>{post.text}</div></div><hr>" for post in thread.posts)
        return f"<title>{thread.name}</title><h1>{thread.name}</h1>{''.join(posts)}"

    def profile(self, name):
        own = [(thread, post) for thread in self.threads for post in thread.posts if post.author == name][-6:]
        rows = (
            f"<li><h4>{self.link(self.post_url(*pair), pair[0].name)}</h4>{pair[1].text[:12]}…</li>" for pair in own
        )
        return self.frame(name, None, f"<dl><dt>{name}<dd>{len(own)}</dl><ul>{''.join(rows)}</ul>")
