"""What a WACZ holds. `test_readers.py` shows that the real readers need it so."""

import json
import zipfile

import pytest

import salticid
from tests.archives import samples
from tests.archives.samples import JSON, KEYS
from tests.archives.test_round_trip import last_fetch, unpacked
from tests.browser.pages import app, data
from tests.commands import invoke
from tests.refresher.wikis import ServedWiki
from tests.safety.test_login import AUTH, Club
from tests.server import Reply, html, in_turn, prose


def index_of(files):
    lines = (line.decode().split(" ", 2) for line in files["indexes/index.cdx"].splitlines())
    return [(key, json.loads(facts)) for key, _, facts in lines]


def test_each_kind_of_request_has_its_own_key(tmp_path):
    index = index_of(unpacked(samples.package_of_keys(tmp_path)))
    assert {key: (facts["url"], facts.get("method", "GET")) for key, facts in index} == {
        key: asked[:2] for asked, key in KEYS.items()
    }
    assert dict(index)["example,a)/q?__wb_method=post&n=1&q=one%20two"]["requestBody"] == "q=one+two&n=1"


def test_a_member_whose_own_header_has_an_extra_field_has_one_in_the_directory_too(tmp_path):
    """Or else wabac.js reads it from the wrong place."""
    data = (package := samples.package_of_keys(tmp_path)).read_bytes()
    with zipfile.ZipFile(package) as files:
        assert all(one.extra or data[one.header_offset + 28 :][:2] == bytes(2) for one in files.infolist())


def test_a_package_names_its_site_lists_its_texts_and_counts_what_is_missing(serve, crawl, out, tmp_path):
    busy = in_turn(Reply("Later", 503, {"Retry-After": 0}), html("Busy"))
    site = serve({"/": html("Home", "/busy", head="<img src=/lost.png>"), "/busy": busy})
    pages = list(crawl(site.url, assets=True).pages())
    assert "Missing resources: 1 of 1" in invoke("export", out, "-o", tmp_path / "a.wacz").stderr
    files = unpacked(tmp_path / "a.wacz")
    about = json.loads(files["datapackage.json"])
    assert (about["title"], about["metadata"]["title"], about["mainPageUrl"]) == ("Home", "Home", site.url)
    assert about["description"].startswith("2 pages of 127.0.0.1") and "Missing resources: 1" in about["description"]
    head, *listed = map(json.loads, files["pages/pages.jsonl"].splitlines())
    assert head["hasText"] and [(one["url"], one["ts"], one["title"], one["text"]) for one in listed] == [
        (page.url, page.fetched_at, page.title, page.text) for page in pages
    ]
    assert [facts["status"] for key, facts in index_of(files) if key.endswith("/busy")] == [200]


def test_as_of_keeps_the_originals_of_revisits_and_nothing_later(serve, crawl, out, tmp_path):
    wiki = ServedWiki(serve, 1, etags=False)
    site = crawl(wiki.url)
    salticid.refresh(out, all=True)
    then = last_fetch(site)
    wiki.pages["/p/0"] = html("Afterwards")
    salticid.refresh(out, all=True)
    site.export(tmp_path / "a.wacz", as_of=then)
    files = unpacked(tmp_path / "a.wacz")
    assert b"Afterwards" not in b"".join(files.values())
    original, revisit = (facts for key, facts in index_of(files) if key.endswith("/p/0"))
    assert (original["mime"], revisit["mime"], revisit["digest"]) == ("text/html", "warc/revisit", original["digest"])


@pytest.mark.parametrize("signed_in", [False, True])
def test_a_scripts_request_keeps_its_body_unless_the_crawl_is_signed_in(
    serve, crawl, out, tmp_path, browser, signed_in
):
    secrets = ["k3y-0f-the-user", "c00kie-0f-the-user", "s3ssion-0f-the-site", "t0ken-0f-the-script"]
    body = f"JSON.stringify({{query: 'query {{ a }}', variables: {{t: {list(secrets[3])}.join('')}}}})"
    script = f"fetch('/', {{method: 'POST', headers: {{'Content-Type': '{JSON}'}}, body: {body}}})"
    answers = {
        "GET": Reply(app(f"{script}.then((r) => r.json()).then(show)"), headers={"Set-Cookie": f"s={secrets[2]}"})
    }
    site = serve({"/": lambda request: answers.get(request.command, data(prose(1)))})
    headers = {"X-Key": secrets[0], "Cookie": f"id={secrets[1]}"} if signed_in else {}
    assert [page.text for page in crawl(site.url, headers=headers, render="always").pages()] == [prose(1)]
    said = invoke("export", out, "-o", tmp_path / "a.wacz").stderr
    files = unpacked(tmp_path / "a.wacz")
    ((key, facts),) = (line for line in index_of(files) if "method" in line[1])
    assert "__wb_method=post" in key and (secrets[3] in facts["requestBody"]) != signed_in
    assert [secret for secret in secrets if secret.encode() in b"".join(files.values())] == (
        [] if signed_in else secrets[2:]
    )
    assert ("signed in" in said) == signed_in


def test_nothing_of_a_login_is_in_a_package(serve, crawl, tmp_path):
    site = serve(otherwise=(club := Club(life=4)))
    crawl(site.url, login=site.url + "door", auth=AUTH, render="never").export(tmp_path / "a.wacz")
    stored = b"".join(unpacked(tmp_path / "a.wacz").values()).decode()
    assert "Member" in stored and not any(secret in stored for secret in ["s3cr", *filter(None, club.sessions)])


@pytest.mark.parametrize("sent", ["'/login', {method: 'POST', body: word.value}", "'/login?' + word.value"])
def test_nor_is_a_password_that_a_guide_types(serve, crawl, browser, tmp_path, sent):
    form = f"""<form onsubmit="fetch({sent}).then(() => show('Inside')); return false">
        <input type=password name=word><button>Enter</button></form>"""
    site = serve({"/": app("", form)})
    (guide := tmp_path / "guide.toml").write_text('allow = "/login*"\n[type]\nword = "s3cret"')
    crawl(site.url, explore=True, max_depth=0, guide=guide, sitemaps=False, learn=False).export(tmp_path / "a.wacz")
    assert any("s3cret" in entry.path + entry.body.decode() for entry in site.log)
    assert [name for name, data in unpacked(tmp_path / "a.wacz").items() if b"s3cret" in data] == []


def test_asking_for_a_warc_file_points_to_wacz(serve, crawl, tmp_path):
    with pytest.raises(salticid.Error, match=r"end it in \.wacz"):
        crawl(serve({"/": "<p>Home"}).url).export(tmp_path / "a.warc.gz")
