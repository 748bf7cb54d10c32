"""Real software from `../shared/grounds`, crawled by its most powerful user.

`crawl_as_admin` runs in a network namespace that has only loopback.
"""

import hashlib
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from http.cookiejar import MozillaCookieJar
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, build_opener

import salticid
from benchmarks import grounds, nodes

PORT = 8080
HOME = f"http://127.0.0.1:{PORT}"
PASSWORD = "keeper-test-password"


class Outcome(NamedTuple):
    share: float  # Of the real pages.
    changed: list[str]  # Tables.
    asked: list[str]
    skipped: dict[str, int]
    is_signed_in: bool  # Still, at the end.


class Ground:
    up: list[str | Path]
    volatile = ()  # Tables, or `table.column`, that any visitor changes by reading.
    shown_when_signed_in: str

    def __init__(self, work):
        self.work, self.jar = work, MozillaCookieJar()
        self.browser = build_opener(HTTPCookieProcessor(self.jar))

    def get(self, path, form=None):
        with self.browser.open(HOME + path, form and urlencode(form).encode()) as response:
            return response.read().decode()

    def install(self):
        """The part that needs the network."""
        subprocess.run(["env", "FETCH_ONLY=1", *self.up, "1", self.work], check=True, capture_output=True)

    def real_pages(self):
        return {unquote(page["path"]) for page in json.loads((self.work / "truth.json").read_text())["pages"]}

    def digests(self):
        tables = self.tables()
        return {name: hashlib.sha1(repr(rows).encode()).hexdigest() for name, rows in tables.items()}

    def tables(self):
        with closing(sqlite3.connect(self.database)) as db:
            tables = {}
            for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                columns = [name for _, name, *_ in db.execute(f"PRAGMA table_info('{table}')")]
                kept = ", ".join(f'"{name}"' for name in columns if f"{table}.{name}" not in self.volatile)
                if table not in self.volatile:
                    tables[table] = db.execute(f'SELECT {kept} FROM "{table}"').fetchall()
            return tables


class WordPress(Ground):
    up = ("bash", grounds.GROUNDS / "cms/wordpress/up")
    volatile = ("wp_options",)  # It has the caches.
    shown_when_signed_in = "action=logout"
    login, user = "/wp-login.php", "keeper"

    def sign_in(self):
        self.get("/wp-login.php")
        self.get("/wp-login.php", {"log": "keeper", "pwd": PASSWORD, "redirect_to": HOME + "/"})

    def tables(self):
        def ask(query):
            command = ["mariadb", "--no-defaults", "-uroot", "-S", self.work / "db.sock", "-N", "blog", "-e", query]
            return subprocess.run(command, capture_output=True, text=True, check=True).stdout

        return {name: ask(f"SELECT * FROM {name}") for name in ask("SHOW TABLES").split() if name not in self.volatile}


class MediaWiki(Ground):
    up = ("bash", grounds.GROUNDS / "cms/mediawiki/up")
    volatile = ("module_deps", "sqlite_sequence", "user.user_touched")
    shown_when_signed_in = "Special:UserLogout"
    login, user = "/index.php?title=Special:UserLogin", "Keeper"
    database = property(lambda self: self.work / "db/wiki.sqlite")

    def sign_in(self):
        page = "/index.php?title=Special:UserLogin"
        token = re.search(r'name="wpLoginToken"[^>]*value="([^"]+)', self.get(page))[1]
        self.get(page, {"wpName": "Keeper", "wpPassword": PASSWORD, "wpLoginToken": token, "authAction": "login"})


class Forum(Ground):
    """One of the Django forums, whose users have no passwords."""

    engine: str
    database = property(lambda self: self.work / "forum.db")
    up = property(lambda self: (sys.executable, grounds.GROUNDS / "forums" / self.engine / "up"))

    def _run(self, python, code):
        """The ground's own script, up to where it would serve, and then `code`."""
        start = f"""if True:
            import sys
            sys.argv, __file__ = [{str(self.up[1])!r}, "1", {str(self.work)!r}], {str(self.up[1])!r}
            sys.path.insert(0, {str(grounds.GROUNDS / "forums")!r})
            import forumkit
        """
        return subprocess.run([python, "-B", "-c", f"{start}\n{code}"], check=True, stdout=subprocess.PIPE, text=True)

    def install(self):
        stop_before_restart = "import os; os.execv = lambda *_: sys.exit(); exec(open(__file__).read())"
        self._run(sys.executable, stop_before_restart)

    def sign_in(self):
        code = """if True:
            forumkit.serve_wsgi = lambda *_: None
            exec(open(__file__).read())
            from django.contrib.auth.models import User
            from django.test import Client
            (client := Client()).force_login(User.objects.create_superuser("keeper"))
            print(client.cookies["sessionid"].value)
        """
        session = self._run(self.work / "venv/bin/python", code).stdout.split()[-1]
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(f"# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tFALSE\t\tsessionid\t{session}\n")
            file.flush()
            self.jar.load(file.name, ignore_discard=True)

    def real_pages(self):
        truth = json.loads((self.work / "truth.json").read_text())
        return {unquote(page) for thread in truth["threads"] for page in thread["pages"]}


class Spirit(Forum):
    engine = "spirit"
    volatile = (
        *("sqlite_sequence", "spirit_topic_topic.view_count", "spirit_topic_unread_topicunread"),
        *("spirit_comment_bookmark_commentbookmark", "spirit_user_userprofile.last_seen"),
    )
    shown_when_signed_in = "/user/logout/"


def crawl_as_admin(kind, work, out, options):
    nodes.require_isolation()
    ground = kind(work)
    (work / "truth.json").unlink(missing_ok=True)  # So that it is seeded afresh.
    with grounds.server([*ground.up, str(PORT), work], PORT):
        ground.sign_in()
        ground.get("/")  # The first visit makes caches.
        ground.jar.save(cookies := out.with_suffix(".txt"), ignore_discard=True)
        before = ground.digests()
        shutil.rmtree(out, ignore_errors=True)
        site = salticid.crawl(HOME, out, cookies=cookies, scope="host", ignore_robots=True, delay=0, **options)
        after, real = ground.digests(), ground.real_pages()
        return Outcome(
            len(real & {_target(page.url) for page in site.pages()}) / len(real),
            [table for table in after if after[table] != before.get(table)],
            [_target(fetch.url) for fetch in site.fetches()],
            site.status().skipped_by_reason,
            ground.shown_when_signed_in in ground.get("/"),
        )


def crawl_by_form(kind, work, out):
    """For each page, whether it was stored as one who is signed in sees it."""
    nodes.require_isolation()
    ground, marks = kind(work), []

    class Watcher(salticid.Policy):
        def see(self, page):
            marks.append(ground.shown_when_signed_in in page.source)

    with grounds.server([*ground.up, str(PORT), work], PORT):
        signing_in = {"login": HOME + ground.login, "auth": (ground.user, PASSWORD)}
        salticid.crawl(HOME, out, policies=[Watcher()], max_pages=12, delay=0, render="never", **signing_in)
    return marks


def _target(url):
    return unquote(urlsplit(url)._replace(scheme="", netloc="").geturl())
