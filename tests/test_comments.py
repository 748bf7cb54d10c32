"""Readers' comments, from a crawl to each place where a user meets them."""

import pytest

import salticid
from tests.commands import invoke
from tests.extract.test_comments import blog, comment

FIRST = comment(1, "Ann", "I saw a zebra spider.")


@pytest.fixture
def site(serve):
    links = "<a href=/a>a</a> <a href=/b>b</a> <a href=/c>c</a>"
    return serve({"/": links, "/a": blog(FIRST), "/b": blog(FIRST), "/c": blog(comment(1, "Bo", "Mine is a portia."))})


def test_comments_are_in_the_table_search_rules_and_exports(site, crawl, out, tmp_path):
    folder = crawl(site.url, per_host=1)
    pages = {page.url[-1]: page for page in folder.pages()}
    assert pages["c"].comments == "- **Bo**, 2025-03-01\n\n  Mine is a portia."
    assert "portia" not in pages["c"].markdown
    assert [name for name, page in pages.items() if page.duplicate_of] == ["b"]

    (hit,) = folder.search("portia")
    assert hit.url == pages["c"].url
    assert "Mine is a portia." in hit.snippet
    assert "Mine is a portia." in invoke("match", "-e", "portia", out).stdout

    invoke("export", out, "-o", tmp_path / "llms-full.txt")
    invoke("export", out, "-o", tmp_path / "files")
    for path in (tmp_path / "llms-full.txt", *(tmp_path / "files").rglob("c.md")):
        assert f"\n\n## Comments\n\n{pages['c'].comments}\n" in path.read_text()


def test_a_new_comment_is_a_change(site, crawl, out):
    crawl(site.url)
    site.routes["/a"] = blog(FIRST, comment(2, "Cy", "So did I, on a wall."))
    salticid.refresh(out, all=True)
    assert [(change.url[-2:], change.kind) for change in salticid.open(out).changes()] == [("/a", "changed")]
    assert "So did I, on a wall." in invoke("diff", out, f"{site.origin}/a").stdout


def test_a_selected_field_may_still_be_called_comments(site, crawl, out, tmp_path):
    folder = crawl(f"{site.origin}/c", select={"comments": ".fn"})
    assert [page.comments for page in folder.pages()] == ["Bo"]
    assert folder.search("portia")
    invoke("export", out, "-o", tmp_path / "pages.csv")
    assert (tmp_path / "pages.csv").read_text().splitlines()[0].count("comments") == 1
