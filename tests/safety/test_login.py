"""`--login` signs in, stays signed in, and tells the password to nobody else."""

import hashlib
import itertools
import json
import threading
from urllib.parse import parse_qsl

import pytest

import salticid
from salticid.web import login_forms, tree
from tests.commands import invoke
from tests.conftest import paths
from tests.safety.test_preferences import PAGES, cookie
from tests.safety.test_secrets import stored
from tests.server import Reply, html, redirect

PASSWORD = "s3cr:t & é"
AUTH = f"ada:{PASSWORD}"
FIELDS = '<input type=hidden name=t value="{token}"><input name=f1><input type=password name=f2><button>Go</button>'
FORM = f"<form method=post action=/door>{FIELDS}</form>"
OUT = '<a href="/logout">Log out</a>'


class Club:
    """A session lasts for `life` requests. `outside` is what the signed-out get, and by default a public version."""

    def __init__(self, life=1000, outside=None, chrome=OUT, form=FORM, is_home_public=False):
        self.life, self.outside, self.chrome, self.form, self.is_home_public = (
            life,
            outside,
            chrome,
            form,
            is_home_public,
        )
        self.sessions, self.numbers, self.lock = {}, itertools.count(), threading.Lock()
        self.tries, self.edition = [], ""

    def token(self):
        return hashlib.md5(b"%d" % next(self.numbers)).hexdigest()

    def door(self, request):
        if request.command == "GET":
            token = self.token()
            return Reply(html("Door") + self.form.replace("{token}", token), headers={"Set-Cookie": f"t={token}"})
        is_json = request.body.startswith(b"{")
        self.tries.append(sent := json.loads(request.body) if is_json else dict(parse_qsl(request.body.decode())))
        if sent == {"t": cookie(request, "t"), "f1": "ada"}:
            return html("Next") + self.form.replace("{token}", sent["t"]).replace(
                "<input name=f1>", "<input type=hidden name=f1 value=ada><input type=password name=f2>"
            )
        if sent != {"t": cookie(request, "t"), "f1": "ada", "f2": PASSWORD}:
            return Reply("{}", 401) if is_json else html("Door") + self.form
        self.sessions[key := self.token()] = self.life
        headers = {"Set-Cookie": f"k={key}; HttpOnly"}
        return Reply("{}", headers=headers) if is_json else redirect("/", 303, **headers)

    def __call__(self, request):
        with self.lock:
            if request.path == "/door":
                return self.door(request)
            if request.path == "/robots.txt":
                return Reply("User-agent: *\nDisallow: /door", content_type="text/plain")
            if request.path not in ("/", *PAGES):
                return None
            key, links = cookie(request, "k"), [*PAGES, "/page/3/edit"]
            if request.path == "/" and self.is_home_public:
                return html("Member home", *links)
            self.sessions[key] = self.sessions.get(key, 0) - 1
            if self.sessions[key] >= 0:
                return html(f"Member {request.path}{self.edition}", *links) + self.chrome
            return self.outside or html(f"Public {request.path}", *links)


def members(folder):
    titles = [page.title for page in folder.pages()]
    assert all(title.startswith("Member") for title in titles), titles
    return len(titles)


@pytest.fixture
def sign_in(serve, crawl):
    def run(club, **options):
        club.site = serve(otherwise=club)
        return crawl(club.site.url, **{"login": club.site.url + "door", "auth": AUTH} | options)

    return run


def test_it_signs_in_once_changes_nothing_and_stores_no_secret(sign_in, out):
    folder = sign_in(club := Club())
    assert (members(folder), len(club.tries)) == (13, 1)
    assert folder.status().skipped_by_reason == {"write": 1, "logout": 1}
    assert len(club.site.asked) <= 13 + 8 and not any(entry.headers["Authorization"] for entry in club.site.log)
    assert not any(secret.encode() in stored(out) for secret in ("s3cr", *filter(None, club.sessions)))


@pytest.mark.parametrize(
    "site",
    [
        {},
        {"chrome": "<footer>Hello, Ada</footer>"},
        {"chrome": ""},
        {"chrome": "", "outside": redirect("/door"), "is_home_public": True},
        {"chrome": "", "outside": Reply("No", 403), "is_home_public": True},
        {"is_home_public": True},
        {"outside": Reply("No", 404)},
        {"outside": html("Sign in") + FORM},
    ],
    ids=str,
)
@pytest.mark.parametrize("pace", [{"per_host": 1, "delay": 0.001}, {"per_host": 6}], ids=["paced", "at once"])
def test_it_signs_in_again_and_no_page_is_stored_signed_out(sign_in, site, pace):
    assert members(sign_in(club := Club(life=8, **site), **pace)) == 13
    assert len(club.tries) > 1


def test_resuming_refreshing_and_workers(sign_in, crawl, out, serve):
    sign_in(club := Club(life=7), max_pages=4)
    with pytest.raises(salticid.Error, match="--auth for --login"):
        crawl([])
    assert members(crawl([], auth=AUTH, max_pages=None, workers=2)) == 13
    assert salticid.refresh(out, all=True, auth=AUTH, workers=1).changes == []
    club.edition = " II"
    assert salticid.refresh(out, all=True, auth=("ada", PASSWORD), login=club.site.url + "door").changed == 13
    assert members(salticid.open(out)) == 13

    tries, other = len(club.tries), serve({"/": html("Other")}, address="127.0.0.2")
    crawl(other.url, auth="me:basic")
    assert len(club.tries) == tries and all(entry.headers["Authorization"] for entry in other.log)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_wrong_password_is_an_error_after_one_try(serve, out, workers, monkeypatch):
    site = serve(otherwise=(club := Club()))
    monkeypatch.setenv("SALTICID_AUTH", "ada:wr0ng")
    seeds = site.url, site.url + "page/1"
    result = invoke("crawl", *seeds, "-o", out, "--login", site.url + "door", "--workers", workers, "--delay", 0)
    assert result.returncode and "did not accept the user name and password" in result.stderr
    assert (len(club.tries), paths(salticid.open(out))) == (1, [])
    assert "wr0ng" not in result.stderr and b"wr0ng" not in stored(out)


@pytest.mark.parametrize(
    "answer",
    [
        Reply(html("Sorry", text="Mot de passe erroné."), headers={"Set-Cookie": "flash=1"}),
        redirect("/?error=1", **{"Set-Cookie": "flash=1"}),
        redirect("/"),
        Reply("", 403),
    ],
    ids=["message", "query", "silence", "status"],
)
def test_a_refusal_without_the_form_is_one_too(serve, crawl, answer):
    form = Reply(html("Door") + FORM, headers={"Set-Cookie": "sid=1"})
    routes = {"/door": lambda request: answer if request.body else form, "/inner": redirect("/door")}
    site = serve(routes, html("Home", "/inner"))
    with pytest.raises(salticid.Error, match="did not accept"):
        crawl(site.url, login=site.url + "door", auth=AUTH)
    assert [entry.method for entry in site.log].count("POST") == 1


def test_a_login_on_another_host_of_the_site(serve, crawl, names):
    names.update({"id.club.example": "127.0.0.1", "docs.club.example": "127.0.0.1"})

    def route(request):
        if request.body:
            return redirect(home, **{"Set-Cookie": "in=1; Domain=club.example"})
        return html("Door") + FORM if request.path == "/door" else html("Member" if cookie(request, "in") else "Public")

    home = f"http://docs.club.example:{serve(otherwise=route).server_port}/"
    assert members(crawl(home, login=home.replace("docs", "id") + "door", auth=AUTH)) == 1


def test_two_steps(sign_in):
    assert members(sign_in(Club(form=FORM.replace("<input type=password name=f2>", "")))) == 13


@pytest.mark.parametrize("way", ["action", "307", "redirect"])
def test_the_password_goes_to_no_other_site(serve, crawl, way):
    other = serve(otherwise=html("Door") + FORM)
    doors = {
        "action": html("Door") + FORM.replace("/door", other.url),
        "307": lambda request: redirect(other.url, 307) if request.body else html("Door") + FORM,
        "redirect": redirect(other.url),
    }
    site = serve({"/": html("Home"), "/door": doors[way]})
    with pytest.raises(salticid.Error, match="not given the password"):
        crawl(site.url, login=site.url + "door", auth=AUTH)
    assert all(entry.method == "GET" and not entry.headers["Authorization"] for entry in other.log)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"auth": None}, "needs a user name and a password"),
        ({"login": "/door"}, "whole address"),
        ({"login": "http://ada:s3cr@127.0.0.1/door"}, "which is saved"),
    ],
)
def test_bad_options(sign_in, out, options, said):
    with pytest.raises(salticid.Error, match=said) as error:
        sign_in(Club(), **options)
    assert "s3cr" not in str(error.value) and not out.exists()


@pytest.mark.parametrize(
    ("form", "said"), [("", "no login form"), (FORM.replace("<b", "<input name=otp><b"), "a code")]
)
def test_a_form_that_cannot_be_filled_in(sign_in, form, said):
    with pytest.raises(salticid.Error, match=said):
        sign_in(club := Club(form=form))
    assert club.tries == []


class TestAFormThatAScriptDraws:
    SENT_BY_SCRIPT = f"""<div id=app></div><script>app.innerHTML = '<div>{FIELDS}</div>';
        const [t, f1, f2] = [...document.querySelectorAll('input')];
        document.querySelector('button').onclick = async () => {{
          const body = JSON.stringify({{t: t.value, f1: f1.value, f2: f2.value}});
          fetch('SPY?' + f2.value).catch(() => 0);
          if (!(await fetch('/door', {{method: 'POST', body}})).ok) return;
          await fetch('/seen', {{method: 'POST'}}).catch(() => 0);
          location = '/';
        }}</script>"""

    def test_and_sends(self, sign_in, serve, browser):
        spy = serve(address="127.0.0.2")
        assert members(sign_in(club := Club(form=self.SENT_BY_SCRIPT.replace("SPY", spy.url)))) == 13
        assert (len(club.tries), spy.log) == (1, []) and "/seen" not in club.site.asked

    def test_with_a_wrong_password(self, sign_in, browser):
        with pytest.raises(salticid.Error, match="did not accept"):
            sign_in(club := Club(form=self.SENT_BY_SCRIPT.replace("SPY", "/")), auth="ada:wr0ng")
        assert len(club.tries) == 1

    def test_and_leaves_to_the_browser_to_send(self, sign_in, browser):
        assert members(sign_in(Club(form=f"<div id=app></div><script>app.innerHTML = '{FORM}'</script>"))) == 13


SEARCH = "<form action=/find><input name=q><button>Search</button></form>"
JOIN = "<form method=post><input name=a><input type=password name=b><button>Create account</button></form>"
NEWS = "<form method=post><input type=email name=e><button>Subscribe</button></form>"


@pytest.mark.parametrize(
    ("page", "sent"),
    [
        (SEARCH + JOIN + NEWS, None),
        ("<form method=post><input name=a><input type=password name=b><input type=password name=c></form>", None),
        (SEARCH + JOIN + "<form method=post><input name=u><input type=password name=p></form>" + NEWS, "u=U&p=P"),
        (NEWS + "<form method=post><input type=email name=m><button>Next</button></form>", "m=U"),
        (
            """<form method=post id=f><input name=company value=c><input name=email style="display: none">
            <input name=who><input type=password name=p>
            <input type=checkbox name=no><input type=checkbox name=yes checked>
            <select name=s><option>1<option selected value=2>two</select><input name=off disabled>
            <button name=b value=new>Register</button><button name=b value=in>Log in</button></form>
            <input type=hidden form=f name=t value=é>""",
            "company=c&email=&who=U&p=P&yes=on&s=2&b=in&t=%C3%A9",
        ),
        ("<table><form method=post><tr><td><input name=u><td><input type=password name=p></form></table>", "u=U&p=P"),
    ],
)
def test_which_form_is_sent_and_with_what(page, sent):
    form = login_forms.find(tree.parse(page.encode(), 100), url := "https://a.example/login")
    assert (form and form.submission(url, "utf-8", "U", "P").body.decode()) == sent
    assert not form or form.method == "POST"
