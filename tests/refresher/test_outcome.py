"""What a refresh says of itself, then and later."""

import pytest

import salticid
from tests.commands import invoke
from tests.server import Reply, html, prose, tree


@pytest.mark.parametrize("status", [403, 500])
@pytest.mark.parametrize("robots_too", [False, True])
def test_one_that_could_check_nothing_is_not_done(serve, crawl, out, status, robots_too):
    site = serve({} if robots_too else {"/robots.txt": None}, tree(3))
    folder = crawl(site.url, retries=0, render="never")
    site.otherwise = Reply("No", status)
    result = invoke("refresh", out)
    assert result.returncode == 1 and "Checked 0 of 3 pages" in result.stderr
    assert invoke("status", out).stdout.startswith("The last refresh could check no page: 3 pages")
    site.otherwise = tree(3)
    assert invoke("refresh", out, "--all").returncode == 0
    assert "Last refresh: Checked 3 pages: 0 changed" in invoke("status", out).stdout
    assert crawl([]).status().refresh is None and folder.status().stop_reason == "done"


@pytest.mark.parametrize("everything", [False, True])
def test_one_that_was_interrupted_counts_each_page_once(serve, crawl, out, monkeypatch, everything):
    site = serve(otherwise=tree(5))
    folder = crawl(site.url, render="never")
    site.routes["/p/1"] = html("Rewritten")

    def interrupted(run):
        while not run.wait(0.01):
            pass
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("salticid.cli.progress.watch", interrupted)
        assert invoke("refresh", out, *["--all"] * everything).returncode == 130
    assert "Last refresh, so far: Checked 5 pages: 1 changed" in invoke("status", out).stdout
    assert salticid.refresh(out, all=everything).checked == 5
    assert folder.status().refresh.finished


def test_why_names_the_limit_that_holds_back_a_new_page(serve, crawl, out):
    site = serve({"/": html("Home"), "/new": html("New")})
    crawl(site.url, max_pages=1, render="never")
    site.routes["/"] = html("Home", text=f'{prose("Home")} Now see <a href="/new">the new page</a>.')
    salticid.refresh(out, all=True)
    said = invoke("why", out, "/new").stdout
    assert "held back by the limit on pages, which is 1" in said and "raise --max-pages" in said


def test_a_diff_has_the_pictures_that_differ_beside_the_words(serve, crawl, out):
    def page(word, *names):
        return html("Home", text=f"{word} {prose(1)}</p><p>" + "".join(f'<img src="/{n}" alt="A {n}">' for n in names))

    def gif(colour):
        return Reply(b"GIF89a" + colour, content_type="image/gif")

    names = "same.gif", "redrawn.gif", "old (1).gif", "new.gif"
    site = serve({"/": page("Six", *names[:3])}, lambda request: gif(b"red") if ".gif" in request.path else None)
    folder = crawl(site.url, assets=True, render="never")
    site.routes |= {"/": page("Eight", *names[:2], names[3]), "/redrawn.gif": gif(b"blue")}
    salticid.refresh(out, all=True)
    found = folder.diff("/")
    assert (found.removed, found.added) == (["Six"], ["Eight"])
    assert [(one.kind, one.url.removeprefix(site.url)) for one in found.images] == [
        ("removed", "old%20(1).gif"),
        ("changed", "redrawn.gif"),
        ("added", "new.gif"),
    ]
    assert f"Picture added: {site.url}new.gif" in invoke("diff", out, "/").stdout
