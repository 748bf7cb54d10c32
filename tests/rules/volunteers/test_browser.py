"""The volunteers' page and its matcher, in real Chromium."""

import json
import random
import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from importlib import resources

import pytest

from benchmarks.chromium import chromiums
from salticid.rules import Matcher, abbreviations, parse, sentences, words
from salticid.rules.volunteers import job_data
from tests.conftest import run
from tests.rules import reference
from tests.rules.volunteers.clients import Client, job
from tests.server import Reply, html, prose
from tests.waiting import PATIENCE


@pytest.fixture
def chromium(browser):
    with chromiums() as (launched,):
        yield launched


def new_tab(chromium):
    tab = chromium.new_page()
    tab.set_default_timeout(PATIENCE * 1000)
    return tab


@pytest.fixture
def script(chromium, serve):
    """Maps a JavaScript function over cases. It can use `language` and `Matcher`."""
    folder = resources.files("salticid.rules.volunteers") / "page"
    files = {f"/{file.name}": Reply(file.read_bytes(), content_type="text/javascript") for file in folder.iterdir()}
    tab = new_tab(chromium)
    tab.goto(serve(files | {"/": "<!doctype html>"}).url)

    def apply(function, cases):
        program = f"""async (json) => {{
            const [data, cases] = JSON.parse(json);
            const {{Matcher}} = await import("/matcher.js");
            const language = new (await import("/language.js")).Language(data);
            return JSON.stringify(cases.map({function}));
        }}"""
        return json.loads(tab.evaluate(program, json.dumps([job_data.language(), cases])))

    return apply


def test_it_agrees_with_python_and_the_reference(script):
    cases = [reference.random_case(random.Random(seed)) for seed in range(2000, 4000)]
    parsed = [parse(rules) for _, rules, _, _ in cases]
    given = [(job_data.rules_of(rules), case[3]) for rules, case in zip(parsed, cases, strict=True)]
    answers = script("([rules, text]) => new Matcher(rules, language).matching(text)", given)
    for (trees, written, expected, text), rules, answer in zip(cases, parsed, answers, strict=True):
        truth = [n for n, its_words in enumerate(expected) if any(reference.matches(it, its_words) for it in trees)]
        matcher = Matcher(rules)
        in_python = [n for n, sentence in enumerate(sentences.split(text)) if matcher.match(sentence)]
        assert answer == in_python == truth, (written, text)
    assert 4000 < sum(map(len, answers)) < 8000


def test_it_reads_any_text_as_python_does(script):
    draw = random.Random(0)
    pieces = [*sentences.BREAKS, *sentences.SPACES, *sentences.STOPS, *sentences.WIDE_STOPS, *sentences.CLOSERS]
    pieces += [*words.INVISIBLE, *"'’,°_İıſßẞǅΣς𐐀𐐨𝟗٣²ⅧªaA5\u0301\u0307\u0345\ufe0f\x1c\U0001d165\U00011f04", "[12]"]
    pieces += (
        [". ", ". ", " ", ".", "𐐨" * 30] * 12
        + sorted(abbreviations.ALWAYS)[::9]
        + ["no", "Gen", "im", "MESSRS", " I. The"]
    )
    texts = ["".join(draw.choices(pieces, k=40)) for _ in range(2500)]
    # Every character, among them those that only one side's version of Unicode knows.
    every = [chr(code) for code in range(0x20100) if unicodedata.category(chr(code)) != "Cs"]
    texts += ["".join(f"a{c}\u0323 {c}. " for c in every[at : at + 200]) for at in range(0, len(every), 200)]
    texts.append("𐐨 b " * 10_001)
    function = """(text) => language.sentences(text).map((sentence) => {
        const words = language.words(sentence);
        return [sentence, words.map((word) => language.fold(word)), language.length(words)];
    })"""
    for text, answer in zip(texts, script(function, texts), strict=True):
        split = [(sentence, words.split(sentence)) for sentence in sentences.split(text)]
        assert answer == [[sentence, list(map(words.fold, found)), words.length(found)] for sentence, found in split]


def test_tabs_that_work_leave_and_lie_give_the_results_of_a_local_run(chromium, serve, tmp_path):
    gathered, rest = threading.Event(), threading.Event()

    def route(request):
        if request.path == "/":
            return gathered.wait(PATIENCE) and html("Home", *(f"/{n}" for n in range(50)), text="Wojna i pomoc.")
        if request.path[1:].isdigit() and (int(request.path[1:]) < 15 or rest.wait(PATIENCE)):
            return html(request.path, text=f"{prose(request.path, 100)} 😀 Po wojnie Żółw pomógł. {prose(1)}")
        return None

    sites = [serve(otherwise=route, address=address) for address in ("127.0.0.1", "127.0.0.4")]  # One for each gateway.
    arguments = ["-e", "wojn*[&<3]pom*", "-e", "ba*[+]*ku", *(site.url for site in sites), "--delay", "0"]
    arguments += ["--timeout", "10m"]
    with (
        (output := tmp_path / "results").open("w") as out,
        job(*arguments, "--gateways", "2", "--wait", "10m", out=out) as (process, url),
        ThreadPoolExecutor() as pool,
    ):
        quitter = new_tab(chromium.new_context())  # The context outlasts the tab, as a browser does.
        tabs = [new_tab(chromium) for _ in range(4)]
        quitter.context.route("**/worker.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
        for tab in (quitter, *tabs):
            tab.goto(url)
            tab.click("#start")
        liar = pool.submit(Client(url).say_no_match)
        gathered.set()
        quitter.get_by_text("Reading…").wait_for()
        quitter.context.unroute_all()  # Or its last request, which gives the batch back, would be lost.
        quitter.close()
        assert (liar.result()["end"], liar.result()["credit"]) == ("wrong", 0)
        rest.set()
        assert process.wait(PATIENCE) == 0
        said = process.stderr.read()
    assert len({tab.url for tab in tabs}) == 2 and "Volunteers: 6; dropped for wrong answers: 1." in said
    for tab in tabs:
        tab.get_by_text("The search is finished").wait_for()
        assert tab.inner_text("#credit") != "0"
    local = run("match", "--json", *arguments).stdout.splitlines()
    assert sorted(output.read_text().splitlines()) == sorted(local) and len(local) > 102


def test_in_another_sites_frame_it_starts_only_on_a_click_and_stops_on_one(chromium, serve):
    with job("-e", "cat[&<2]b", "-", "--wait", "10m") as (_, url):
        tab = new_tab(chromium)
        posts = []
        tab.on("request", lambda request: request.method == "POST" and posts.append(request.url.rpartition("/")[2]))
        tab.goto(serve({"/": f'<iframe src="{url}" width="600" height="700"></iframe>'}, address="127.0.0.2").url)
        frame = tab.frame_locator("iframe")
        frame.get_by_text("Nothing runs until").wait_for()
        assert frame.locator("#rules").inner_text() == "cat[&<2]b" and not posts and not tab.workers
        with tab.expect_worker() as started, tab.expect_request("**/work"):
            frame.locator("#start").click()
        with started.value.expect_event("close"), tab.expect_request("**/leave"):
            frame.locator("#stop").click()
        frame.get_by_text("Stopped.").wait_for()


def test_who_starts_after_the_job_has_ended_is_told_so(chromium):
    late, unlucky, old = tabs = [new_tab(chromium) for _ in range(3)]
    with job("-e", "cat", "-", "--wait", "10m") as (process, url):
        for tab in tabs:
            tab.goto(url)
            tab.get_by_text("Nothing runs until").wait_for()
        old.route("**/worker.js", lambda route: route.fulfill(body="not a script", content_type="text/javascript"))
        old.click("#start")
        old.get_by_text("This browser cannot run the search").wait_for()

        held = []
        unlucky.route("**/worker.js", lambda route: held.append(route))
        unlucky.route("**/join", lambda route: route.abort())
        with unlucky.expect_request("**/join"):
            unlucky.click("#start")
        process.terminate()
    for route in held:
        route.continue_()
    unlucky.get_by_text("The search may have finished").wait_for()
    late.click("#start")
    late.get_by_text("This search has finished").wait_for()
