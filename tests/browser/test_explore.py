import asyncio
import json
import re
import signal
import threading
import time
from collections import Counter
from xml.etree import ElementTree

import pytest

import salticid
from salticid.browser.devtools import Connection
from tests.browser.pages import app, data, missing, texts
from tests.conftest import run, start
from tests.server import Reply, html, prose


def tabs(words, extra=""):
    body = "".join(
        f"<button onclick='show({json.dumps(text)}); {extra}'>Tab {n}</button>" for n, text in enumerate(words)
    )
    return f"<nav>{body}</nav>"


def test_every_kind_of_control_is_found(serve, explore):
    t = texts("control", 18)
    body = f"""<style>.pointer {{ cursor: pointer }} .menu ul {{ display: none }} .menu:hover ul {{ display: block }}</style>
        <p id="own">Own</p> <p class="delegated">Delegated</p> <p data-view="x">By data</p> <p class="pointer">Styled</p>
        <p role="tab">Role</p> <ul id="list"><li>One</li><li>Two</li></ul> <p id="twice">Twice</p> <p id="over">Over</p>
        <details><summary>Summary</summary>{t[0]}</details> <x-box></x-box> <iframe src="/frame"></iframe>
        <div class="menu">Menu<ul><li onclick="show(t[1])">Item</li></ul></div> <a href="#/route">Route</a>
        <select onchange="this.value == 'b' && show(t[2])"><option>a<option>b</select>
        <form onsubmit="show(t[3]); return false"><input type="email" required><input type="number" min="5" required>
        <input type="checkbox" required><button>Send</button></form>
        <div><input type="search" id="q"><button type="button" onclick="$('#q').value && show(t[4])">Find</button></div>
        <p role="treeitem" aria-expanded="false" onkeydown="event.key == 'ArrowRight' && show(t[16])">Branch</p>
        <input oninput="setTimeout(() => this.a = 1)" onchange="this.b = this.a" onkeyup="this.b && show(t[17])">
        <a href="/file.zip" download>File</a> <button onclick="alert(1); window.open('/popup'); print()">Noisy</button>"""
    script = f"""const t = {json.dumps(t)};
        $('#own').addEventListener('mousedown', () => setTimeout(() => show(t[5]), 4000));
        document.addEventListener('click', (event) => {{
            if (event.target.closest('.delegated')) show(t[6]);
            if (event.target.dataset.view) show(t[7]);
            show.call(null, {{Styled: t[8], Role: t[9]}}[event.target.textContent] ?? $('#app').textContent);
        }});
        $('#list').onclick = (event) => event.target.textContent == 'Two' && show(t[10]);
        $('#twice').ondblclick = () => show(t[11]);
        $('#over').addEventListener('mouseenter', () => show(t[12]));
        const root = $('x-box').attachShadow({{mode: 'closed'}});
        root.innerHTML = '<b>Shadow</b>';
        root.firstChild.onclick = () => import('/module.js').then((module) => show(module.text));
        onhashchange = () => show(t[15]);
        function Event() {{}} function Map() {{}} class Node {{}}"""
    routes = {"/": app(script, body), "/frame": f"<button onclick='this.after({json.dumps(t[14])})'>Framed</button>"}
    routes["/module.js"] = Reply(f"export const text = {json.dumps(t[13])}", content_type="text/javascript")
    site = serve(routes)
    folder = explore(site.url, max_events=60)
    assert missing(folder, t) == []
    assert sorted(site.asked) == ["/", "/frame", "/frame", "/module.js"]  # A frame is also a page of its own.


def test_a_response_that_comes_just_after_a_look_is_not_missed(serve, explore, monkeypatch):
    def read_looks_late(connection, messages):  # As a busy crawler does.
        for message in messages:
            if b"lines" in message:
                asyncio.get_running_loop().call_later(0.1, receive, connection, [message])
            else:
                receive(connection, [message])

    receive = Connection._receive
    monkeypatch.setattr(Connection, "_receive", read_looks_late)
    t = texts("answer", 4)
    buttons = (f"<button onclick='load({n})'>{label}</button>" for n, label in enumerate(texts("label", len(t))))
    page = app("const load = async (n) => show(await (await fetch(`/data/${n}`)).json())", "".join(buttons))
    site = serve({f"/data/{n}": data(text) for n, text in enumerate(t)} | {"/": page})
    assert missing(explore(site.url, max_events=len(t)), t) == []


@pytest.mark.parametrize("labels", [["A", "B", "C"], ["Turn"]], ids=["tabs", "next"])
def test_ten_independent_widgets_cost_their_sum(serve, explore, labels):
    views = [texts(f"widget {number}", 3) for number in range(10)]
    controls = "".join(f"<button>{label}</button>" for label in labels)
    script = f"""for (const views of {json.dumps(views)}) {{
        const box = $('#app').appendChild(document.createElement('section'));
        box.innerHTML = `<div>{controls}</div><p>${{views[0]}}</p>`;
        const buttons = [...box.querySelectorAll('button')], text = box.lastChild;
        buttons.forEach((button, i) => button.onclick = () =>
            text.textContent = views[buttons.length > 1 ? i : (views.indexOf(text.textContent) + 1) % 3]);
    }}"""
    folder = explore(serve({"/": app(script)}).url)
    assert missing(folder, [text for widget in views for text in widget]) == []
    assert folder.status().events <= 100 and folder.status().stop_reason == "done"


NOISE = {
    "clock": ("setInterval(() => $('aside').textContent = new Date().toISOString(), 100)", ""),
    "counter": (
        "let clicks = 0; $('aside').textContent = 'Clicks: 0'",
        '$("aside").textContent = `Clicks: ${++clicks}`',
    ),
    "random-id": ("const id = () => $('aside').textContent = 'Request ' + crypto.randomUUID(); id()", "id()"),
    "advert": ("$('aside').textContent = 'Try ' + Math.random().toString(26).replace(/[\\d.]/g, '')", ""),
}


def test_noise_makes_no_states(serve, explore):
    words = texts("tab", 3)
    site = serve(
        {
            f"/{kind}": app(script, f"<h1>Tabs</h1>{tabs(words, on_click)}<aside></aside>")
            for kind, (script, on_click) in NOISE.items()
        }
    )
    folder = explore([site.url + kind for kind in NOISE], strategy="greedy", max_events=150)
    assert folder.status().stop_reason == "done"  # Which for this strategy means every event in every state.
    assert Counter(state.app.removeprefix(site.url) for state in folder.states()) == dict.fromkeys(NOISE, 4)
    assert all(sum(text in state.text for state in folder.states()) == len(NOISE) for text in words)


def test_pages_that_differ_only_in_numbers_are_not_noise(serve, explore):
    script = """let page = 0; const draw = () => $('#app').innerHTML = [1, 2, 3].map((n) => `<p>Row ${page * 3 + n}</p>`).join('');
        draw(); $('button').onclick = () => { page = Math.min(page + 1, 14); draw() }"""
    numbered = [f"Content of tab {number}" for number in range(12)]
    body = "<button>Next</button>" + tabs(numbered).replace("show(", '$("aside").replaceChildren(') + "<aside></aside>"
    assert missing(explore(serve({"/": app(script, body)}).url), ["Row 45", *numbered]) == []


def test_another_equivalence_can_be_chosen(serve, explore):
    assert explore(serve({"/": app("", tabs(texts("tab", 3)))}).url, equivalence="structure").status().states == 2


def test_a_path_that_ends_elsewhere_is_noticed_and_a_hung_tab_replaced(serve, explore, expect_hang):
    expect_hang("act", lambda action: action.event.label == "Hang")
    expect_hang("ask", lambda command: command == "destinations")  # Rendering tries the buttons too.
    first, second, *leaves = texts("room", 6)
    rooms = iter([[first, leaves[:2]]])
    script = """const enter = ([text, leaves]) => { show(text); $('#door').remove();
        leaves.forEach((leaf) => $('#app').insertAdjacentHTML('beforeend', `<button>Leaf ${leaf.slice(0, 9)}</button>`) ||
            ($('#app').lastChild.onclick = () => show(leaf))) }"""
    body = """<button onclick="for (;;);">Hang</button>
        <button id="door" onclick="fetch('/door', {method: 'POST'}).then((r) => r.json()).then(enter)">Door</button>"""
    site = serve({"/": app(script, body), "/door": lambda request: data(next(rooms, [second, leaves[2:]]))})
    folder = explore(site.url, allow_writes=True, strategy="click-once")
    assert folder.status().stop_reason == "done"
    assert missing(folder, [second, *leaves[2:]]) == []
    assert "hung" in next(row.error for row in folder.transitions() if "Hang" in row.event)
    assert next(folder.pages()).rendered


def test_a_killed_exploration_resumes_and_a_raised_limit_extends_it(serve, out):
    halfway, killed = threading.Event(), threading.Event()

    def part(request):
        if request.path == "/part/15" and not killed.is_set():
            halfway.set()
            killed.wait()
        return data(prose(request.path, 8))

    body = "".join(
        f"<button onclick=\"fetch('/part/{n}').then((r) => r.json()).then(show)\">Part {n}</button>" for n in range(19)
    )
    site = serve({"/": app("", body), "/robots.txt": None}, part)
    arguments = ["explore", site.url, "-o", out, "--delay", 0, "--timeout", 600, "--max-events"]
    process = start(*arguments, 17)
    while not (halfway.is_set() and salticid.open(out).status().events):  # Until some have been committed.
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    killed.set()
    status = json.loads(run(*arguments, 17, "--json").stdout)
    assert (status["events"], status["stop_reason"]) == (17, "max-events")
    assert status["untried_by_reason"] == {"control-limit": 2}
    assert site.asked.count("/part/0") == 1
    assert "Explored: 20 states" in run(*arguments, 100).stderr
    folder = salticid.open(out)
    assert missing(folder, [prose(f"/part/{n}", 8) for n in range(19)]) == [] and folder.verify().ok


def test_a_crawl_explores_its_pages_and_tires_of_the_menu_that_they_share(serve, crawl):
    def page(request):
        if request.path.startswith("/p/"):
            more = f"<button onclick=\"$('#app').innerHTML = '{prose(request.path, 8)} <a href=/found>link</a>'\">More</button>"
            return html(request.path) + app("", f"<button onclick='this.after(\"Shared\")'>Menu</button>{more}")
        return None

    links = [f"/p/{number}" for number in range(8)]
    url = serve({"/": html("Home", *links), "/found": html("Found")}, page).url
    folder = crawl(url, explore=True)
    assert missing(folder, [prose(link, 8) for link in links]) == [] and folder.status().pages == 10
    app_of = {state.id: state.app for state in folder.states()}
    tried = len({app_of[row.source] for row in folder.transitions() if "Menu" in row.event})
    assert tried <= 6 and folder.status().untried_by_reason == {"control-shared": 8 - tried}
    assert crawl(url, explore=True, strategy="click-once").status().untried == 0


def test_a_guide_says_what_to_click_avoid_and_type_and_a_recording_joins_the_graph(serve, explore, tmp_path, caplog):
    caplog.set_level("INFO", "salticid")
    t = texts("guided", 6)
    body = """<p id="plain">Plain</p> <div class="ads"><button onclick="show(t[1])">Advert</button></div>
        <button onclick="show(t[2])">Remove filter</button> <b>Knock</b> <u>Ring</u>
        <form onsubmit="show({otter: t[3], heron: t[4]}[this.code.value] ?? ''); return false"><input name="code"></form>"""
    script = f"""const t = {json.dumps(t)}; let heard = '';
        onclick = ({{target: {{textContent: word}}}}) => {{
            if (word == 'Plain') show(t[0]);
            if ((heard += word).endsWith('KnockKnockRing')) show(t[5]);
        }}"""
    (rules := tmp_path / "guide.toml").write_text(
        'click = ["#plain", "remove filter"]\nnever = [".ads", ".dangr"]\n[type]\ncode = ["otter", "heron"]\n'
    )
    clicks = [
        {"type": "click", "selectors": [[f"aria/{word}"], [css]]}
        for word, css in [("Knock", "b")] * 2 + [("Ring", "u")]
    ]
    (recording := tmp_path / "clicks.json").write_text(json.dumps({"steps": [{"type": "navigate"}, *clicks]}))
    folder = explore(serve({"/": app(script, body)}).url, guide=[rules, recording])
    assert missing(folder, t) == [t[1]]
    assert [row.event.split('"')[1] for row in folder.transitions()][:3] == ["Knock", "Knock", "Ring"]
    assert [line.partition("matches ")[2] for line in caplog.messages if "matches" in line] == [
        "the guide's never '.dangr'"
    ]


def test_the_graph_goes_out_in_every_format_with_crawled_text_kept_as_text(serve, explore, out, tmp_path):
    hostile = '"] --> x["<script>alert(1)</script>'
    body = "<button onclick=\"this.nextSibling.hidden = false\">Open &lt;b&gt;</button><button hidden onclick='show(t)'>Deep</button>"
    folder = explore(serve({"/": app(f"const t = {json.dumps(hostile).replace('/', chr(92) + '/')}", body)}).url)
    root, opened, deep = folder.states()
    assert (root.clicks, deep.clicks) == ([], ['click "Open <b>"', 'click "Deep"'])
    assert root.rank > opened.rank > deep.rank and root.rank + opened.rank + deep.rank == pytest.approx(1)
    assert len(list(folder.transitions())) == folder.status().events

    folder.export(tmp_path / "graph.graphml")
    graph = ElementTree.parse(tmp_path / "graph.graphml")
    assert [node.get("id") for node in graph.findall(".//{*}node")] == [root.id, opened.id, deep.id]
    assert len(graph.findall(".//{*}edge")) == 2
    lines = run("export", out, "--format", "mermaid").stdout.splitlines()[1:]
    assert len(lines) == 5 and all(re.fullmatch(r'  s\w+(\["[^"<]*"\]| -->\|"[^"<]*"\| s\w+)', line) for line in lines)
    folder.export(tmp_path / "mirror", format="html")
    pages = {file.stem: file.read_text() for file in (tmp_path / "mirror").iterdir()}
    assert f'href="{deep.id}.html"' in pages[opened.id] and f'href="{deep.id}.html"' in pages["index"]
    assert "alert(1)" in pages[deep.id] and not any("<script" in page or "onclick" in page for page in pages.values())
    for table in ("states", "transitions"):
        for name in ("t.csv", "t.parquet"):
            folder.export(tmp_path / name, table=table)


@pytest.mark.parametrize("heading", ["", "<h2>Widget ${n}</h2>"], ids=["bare", "named"])
def test_every_tab_of_widgets_that_start_closed_is_clicked(serve, explore, heading):
    script = f"""for (let n = 0; n < 8; n++) {{
        const box = $('#app').appendChild(document.createElement('section'));
        box.innerHTML = `{heading}<div>${{[1, 2, 3, 4].map((tab) => `<button>Tab ${{tab}}</button>`).join('')}}</div><p></p>`;
        box.querySelectorAll('button').forEach((button, tab) => button.onclick = async () =>
            box.lastChild.textContent = await (await fetch(`/text/${{n}}/${{tab}}`)).json());
    }}"""
    site = serve({"/": app(script, "<h1>Widgets</h1>"), "/robots.txt": None}, lambda to: data(prose(to.path, 8)))
    folder = explore(site.url)
    assert missing(folder, [prose(f"/text/{n}/{tab}", 8) for n in range(8) for tab in range(4)]) == []
    status = folder.status()
    assert status.events <= 150 and (status.stop_reason, status.untried) == ("done", 0)


def test_a_control_is_tried_however_many_of_its_like_did_nothing(serve, explore):
    t = texts("last", 2)
    body = "".join(f"<button>Button {n}</button>" for n in range(130)) + "<button onclick='show(t[0])'>Button</button>"
    body += "<p onclick=''>Note</p>" * 8 + "<p onclick='show(t[1])'>Note</p>"
    folder = explore(serve({"/": app(f"const t = {json.dumps(t)}", body)}).url)
    assert missing(folder, t) == [] and (folder.status().stop_reason, folder.status().untried) == ("done", 0)


def test_a_tab_that_comes_with_each_product_is_tried_on_each(serve, explore):
    script = f"""const names = {json.dumps(texts("product", 12))};
        const list = () => $('#app').innerHTML = names.map((_, n) => `<button onclick="open_(${{n}})">Item ${{n}}</button>`).join('');
        window.open_ = (n) => {{
            $('#app').innerHTML = `<h2>${{names[n]}}</h2><div><button>Reviews</button><p>Ask us</p></div><a href="#">Back</a>`;
            $('button').onclick = () => $('p').textContent = n == 8 ? 'The only review' : 'Ask us';
            $('a').onclick = list;
        }};
        list()"""
    assert missing(explore(serve({"/": app(script)}).url), ["The only review"]) == []


def test_tabs_beside_hidden_text_come_first_in_a_console_of_web_components(serve, explore):
    errors = texts("error", 8)
    script = f"""const errors = {json.dumps(errors)};
        const root = $('x-console').attachShadow({{mode: 'open'}});
        root.innerHTML = `<nav>${{errors.map((_, n) => `<button>Call ${{n}}</button>`).join('')}}</nav><main></main>`;
        root.querySelectorAll('button').forEach((call, n) => call.onclick = () => {{
            root.lastChild.innerHTML = `<h2>About call ${{'abcdefgh'[n]}}</h2><p>${{'<button>Copy</button>'.repeat(9)}}</p><div></div>`;
            const answers = root.lastChild.lastChild.attachShadow({{mode: 'open'}});
            answers.innerHTML = `<div><button>200</button><button>400</button></div><p>Fine</p><p hidden>${{errors[n]}}</p>`;
            answers.querySelectorAll('button').forEach((tab, i) => tab.onclick = () =>
                answers.querySelectorAll('p').forEach((panel, j) => panel.hidden = i != j));
        }})"""
    assert missing(explore(serve({"/": app(script, "<x-console></x-console>")}).url, max_events=60), errors) == []


def test_controls_and_hidden_text_that_have_no_end_do_not_keep_it_going(serve, explore):
    script = "onclick = () => $('aside').textContent = Math.random()"
    body = tabs(texts("tab", 3)).replace("</nav>", "<aside hidden>0</aside></nav>")
    body += "<button style='display: block' onclick='this.after(this.cloneNode(true))'>Add</button>"
    status = explore(serve({"/": app(script, body)}).url, max_events=100).status()
    assert status.stop_reason == "done" and list(status.untried_by_reason) == ["control-alike"]


def test_the_summary_counts_the_controls_that_were_left_and_its_advice_gets_them(serve, out, tmp_path):
    options = "".join(f"<option>Town {n}" for n in range(203))
    body = f"""<button onclick="show('How to delete')">Delete a pet</button> <button>Print</button> {"<p>Pets" * 9}
        <form onsubmit="show('Welcome'); return false"><input type="password" name="word"><button>Enter</button></form>
        <select id="town" onchange="this.selectedIndex == 202 && show('The last town')">{options}</select>"""
    arguments = "explore", serve({"/": app("", body)}).url, "-o", out, "--delay", 0, "--guide", tmp_path / "guide.toml"
    arguments[-1].write_text('never = ["Print"]')
    summary = run(*arguments).stderr
    assert "Controls not tried: 6" in summary and "1  might change something (if one only reads" in summary
    left = {"control-option": 3, "control-unsafe": 1, "control-guide": 1, "control-password": 1}
    assert salticid.open(out).status().untried_by_reason == left
    arguments[-1].write_text('click = ["Delete a pet", "#town"]\n[type]\nword = "otter"')
    assert "not tried" not in run(*arguments).stderr
    assert missing(salticid.open(out), ["How to delete", "Welcome", "The last town"]) == []


def test_a_guide_that_is_added_later_reaches_into_states_that_were_finished(serve, explore, tmp_path):
    body = """<details><summary>Pets</summary><button onclick="show('How to delete')">Delete a pet</button></details>"""
    url = serve({"/": app("", body)}).url
    assert explore(url).status().untried_by_reason == {"control-unsafe": 1}
    (guide := tmp_path / "guide.toml").write_text('click = ["Delete a pet"]')
    folder = explore(url, guide=guide)
    assert missing(folder, ["How to delete"]) == [] and folder.status().untried == 0
    assert len(list(folder.states())) == folder.status().states
