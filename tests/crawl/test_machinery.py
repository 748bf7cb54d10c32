"""A site's machinery costs a few requests and stays out of the Markdown, and what only looks like it loses nothing."""

import json

import pytest

from salticid.cli.summary import summary
from tests.server import Reply, prose, redirect

NOINDEX = '<meta name="robots" content="noindex">'
BIRDS = "owl tit jay wren rail lark crow swan duck teal".split()
NAMES = [f"{colour}-{bird}" for colour in "red grey pied blue dusky lesser".split() for bird in BIRDS]
MENU = '<a href="/">Home</a> <a href="/about">About</a>'


def page(title, body, links="", head=""):
    return f"<!doctype html><title>{title}</title>{head}<main><h1>{title}</h1>{body}</main><nav>{links}</nav>"


def link(url, text):
    return f'<a href="{url}">{text}</a> '


def title(name):
    return name.replace("-", " ").capitalize()


def text(name):
    return f"<p>{prose(name)}</p><p>{prose(name + ' more')}</p>"


def canonical(name):
    return f'<link rel="canonical" href="/birds/{name}">'


def blog(address, view, label=lambda name: "More", head=lambda name: ""):
    """60 articles. Each links to its own `address`, where `view` gives the answer."""
    routes = {"/": page("Birds", "".join(f"<p>{link(f'/birds/{name}', title(name))}</p>" for name in NAMES))}
    routes["/about"] = page("About", text("about"), MENU)
    for number, name in enumerate(NAMES):
        url = address.format(name=name, number=1000 + number)
        routes[f"/birds/{name}"] = page(title(name), text(name), MENU + link(url, label(name)), head(name))
        routes[url] = view(name)
    return routes


def exported(folder, tmp_path, **options):
    folder.export(path=tmp_path / "llms-full.txt", **options)
    return (tmp_path / "llms-full.txt").read_text()


def rss(*paths):
    items = "".join(f"<item><link>{path}</link></item>" for path in paths)
    return Reply(f"<rss><channel>{items}</channel></rss>", content_type="application/rss+xml")


MACHINERY = {
    "reply form": (
        "/birds/{name}?replyto={number}",
        lambda name: page(title(name), text(name), MENU + "Cancel", NOINDEX),
    ),
    "old revision": (
        "/show?page={name}&rev={number}",
        lambda name: page(title(name), text(f"old {name}"), "", NOINDEX),
    ),
    "revision with a canonical": (
        "/node/{number}/revisions/7",
        lambda name: page(title(name), f"<p>{prose(name)}</p><p>{prose(f'old {name}')}</p>", MENU, canonical(name)),
    ),
    "history by id": (
        "/history/{number}",
        lambda name: page(
            f"History of {title(name)}", f"<table><tr><td>3 May<td>{prose([name], 6)}</table>", "", NOINDEX
        ),
    ),
    "editor": (
        "/tool.cgi/{name}",
        lambda name: page("Editor", f"<p>{prose('rules')} You are editing {name}.</p>", MENU, NOINDEX),
    ),
    "locked editor": ("/birds/{name}/edit", lambda name: page("Locked", text(f"old {name}"), MENU, NOINDEX)),
    "header": (
        "/birds/{name}/info",
        lambda name: Reply(page("Info", f"<p>{len(name)} bytes</p>"), headers={"X-Robots-Tag": "noindex"}),
    ),
    "canonical": (
        "/amp/{name}",
        lambda name: page(title(name), text(name), MENU, canonical(name)).replace("<title>", "<title>AMP: "),
    ),
    "print view": ("/print/{name}", lambda name: page(title(name), text(name))),
    "share box": (
        "/share?url=%2Fbirds%2F{name}",
        lambda name: page("Share", f"<p>Tell a friend about {name}.</p>", MENU),
    ),
    "source": (
        "/_sources/birds/{name}.rst.txt",
        lambda name: Reply(
            f"{title(name)}\n====\n\n.. index:: bird\n\n*{prose(name)}*\n\n{prose(name + ' more')}",
            content_type="text/plain",
        ),
    ),
    "feed": ("/birds/{name}/feed", lambda name: rss(f"/birds/{name}#comment-1")),
    "permalink": ("/find/{number}", lambda name: redirect(f"/birds/{name}#post")),
    "login": (
        "/account?next=/birds/{name}",
        lambda name: page("Log in", "<form><input type=password></form>", MENU, NOINDEX),
    ),
}


@pytest.mark.parametrize("kind", MACHINERY)
def test_machinery_is_parked_after_a_few_samples(serve, crawl, tmp_path, kind):
    site = serve(blog(*MACHINERY[kind]))
    folder = crawl(site.url)
    assert len(site.asked) <= 62 + (24 if kind in ("print view", "share box") else 16)
    assert "a view of another page, or a tool of the site" in summary(folder.status())
    markdown = exported(folder, tmp_path)
    assert all(markdown.count(prose(name)) == 1 and prose(f"old {name}") not in markdown for name in NAMES)
    assert kind == "share box" or markdown.count("\nSource: ") == 62


def own(name, head=""):
    return page(title(name), text(f"own {name}"), MENU, head)


def only_late(name, usual):
    return own(name) if name in NAMES[45:55] else usual


CONTENT = {
    "subpage": ("/birds/{name}/song", own),
    "talk marked noindex": ("/talk/{name}", lambda name: own(name, NOINDEX)),
    "section marked noindex": (
        "/drafts/{number}",
        lambda name: page("A draft", text(f"own {name}"), MENU, NOINDEX),
    ),
    "second page marked noindex": ("/birds/{name}?page=2", lambda name: own(name, NOINDEX + canonical(name))),
    "wrong canonical": ("/notes/{name}", lambda name: own(name, canonical(name))),
    "numbered reviews": ("/birds/{name}/reviews/{number}", lambda name: own(name, NOINDEX)),
    "table in a tab": (
        "/birds/{name}?tab=size",
        lambda name: page(
            title(name),
            f"<table><tr><th>Of<th>Is<tr><td>Wing<td>{prose(f'own {name}')}<tr><td>Tail<td>{prose(name, 2)}</table>",
            MENU,
            NOINDEX,
        ),
    ),
    "text file": (
        "/files/{name}.txt",
        lambda name: Reply(f"{title(name)}\n{prose(f'own {name}')}", content_type="text/plain"),
    ),
}


@pytest.mark.parametrize("kind", CONTENT)
def test_pages_with_text_of_their_own_are_kept(serve, crawl, tmp_path, kind):
    markdown = exported(crawl(serve(blog(*CONTENT[kind])).url), tmp_path)
    assert all(prose(f"own {name}") in markdown for name in NAMES)


def test_a_variant_with_its_own_price_is_kept_whatever_it_names_as_canonical(serve, crawl, tmp_path):
    def large(name):
        return page(title(name), f"{text(name)}<p>€{NAMES.index(name)}.50</p>", MENU, canonical(name))

    markdown = exported(crawl(serve(blog("/large/{name}", large)).url), tmp_path)
    assert all(f"€{number}.50" in markdown for number in range(60))


def test_a_link_that_reads_otherwise_is_fetched_and_opens_its_pattern(serve, crawl, tmp_path):
    def reviews(name):
        return only_late(name, page(title(name), "<p>There are no reviews yet.</p>", MENU, NOINDEX))

    routes = blog("/birds/{name}/reviews", reviews, lambda name: f"Reviews ({int(name == NAMES[50])})")
    markdown = exported(crawl(serve(routes).url), tmp_path)
    assert all(prose(f"own {name}") in markdown for name in NAMES[45:55])


def test_an_address_that_fits_in_another_folder_is_tried(serve, crawl, tmp_path):
    routes = blog("/birds/{name}/log", MACHINERY["editor"][1], lambda _: "Log")
    routes[f"/birds/{NAMES[-1]}"] += link("/towns/", "Towns")
    routes["/towns/"] = page("Towns", "".join(link(f"/towns/{name}", name) for name in BIRDS))
    for name in BIRDS:
        routes |= {
            f"/towns/{name}": page(name, text(name), link(f"/towns/{name}/log", "Log")),
            f"/towns/{name}/log": own(name),
        }
    markdown = exported(crawl(serve(routes).url), tmp_path)
    assert all(prose(f"own {name}") in markdown for name in BIRDS)


def test_items_that_lead_back_to_their_list_say_nothing_of_the_others(serve, crawl):
    routes = {"/": page("Shop", "".join(link(f"/item/{number}", "Details") for number in range(30)))}
    routes |= {f"/item/{number}": own(NAMES[number]) if number >= 20 else redirect("/") for number in range(30)}
    assert crawl(serve(routes).url).status().pages == 11


def test_a_twin_that_differs_on_few_pages_is_no_view(serve, crawl, tmp_path):
    routes = blog("/fr/{name}", lambda name: only_late(name, page(title(name), text(name), MENU + "Accueil")))
    markdown = exported(crawl(serve(routes).url), tmp_path)
    assert all(prose(f"own {name}") in markdown for name in NAMES[45:55])


@pytest.mark.parametrize("way", ["page", "feed", "two steps"])
def test_machinery_that_leads_to_new_content_is_followed(serve, crawl, way):
    def files(name):
        target = f"/{'step' if way == 'two steps' else 'hidden'}/{name}"
        return rss(target) if way == "feed" else page("Files", link(target, "File"), "", NOINDEX)

    routes = blog("/birds/{name}/files", files)
    for name in NAMES:
        routes[f"/step/{name}"] = page(
            "Download", link(f"/hidden/{name}", "Go"), link(f"/birds/{name}", "Back"), NOINDEX
        )
        routes[f"/hidden/{name}"] = own(name)
    assert sum("/hidden/" in one.url for one in crawl(serve(routes).url).pages()) == 60


@pytest.mark.parametrize("index_head", ["", NOINDEX])
def test_the_numbered_pages_of_a_folder_are_no_revisions_of_its_index(serve, crawl, tmp_path, index_head):
    routes = blog(
        "/archive/",
        lambda _: page("Archive", "".join(link(f"/archive/{n}", f"Year {n}") for n in range(30)), "", index_head),
    )
    routes |= {
        f"/archive/{n}": page(f"Counts of {n + 1900}", f"<table><tr><td>Owls<td>5{n}77</table>", MENU, NOINDEX)
        for n in range(30)
    }
    markdown = exported(crawl(serve(routes).url), tmp_path)
    assert all(f"5{n}77" in markdown for n in range(30))


def post(number):
    byline = f'<b class="author">user{number % 3}</b> ' + link(
        f"/show.php?p={number}#p{number}", f"3 May 2024, 10:{number % 60:02}"
    )
    return f'<div class="post" id="p{number}"><div>{byline}</div><div class="body">{prose(number)}</div></div>'


def test_the_permalinks_of_posts_are_parked_unless_they_lead_to_a_new_thread(serve, crawl, tmp_path):
    routes = {
        "/": page(
            "Forum",
            "".join(link(f"/show.php?t={t}", f"Topic {t}") for t in range(10)) + link("/show.php?p=205", "Latest"),
        )
    }
    for thread in (*range(10), 20):
        numbers = range(thread * 10, thread * 10 + 10)
        posts = "".join(map(post, numbers))
        routes |= dict.fromkeys(
            [f"/show.php?t={thread}", *(f"/show.php?p={n}" for n in numbers)], page(f"Topic {thread}", posts)
        )
    site = serve(routes)
    markdown = exported(crawl(site.url), tmp_path)
    assert len(site.asked) <= 24 and all(markdown.count(prose(n)) == 1 for n in (*range(100), *range(200, 210)))


def test_frames_are_content_whatever_they_tell_robots(serve, crawl, tmp_path):
    routes = blog("/embed/{name}?v=1", lambda name: page(title(name), f"<p>€{NAMES.index(name)}.50</p>", "", NOINDEX))
    routes = {
        path: body.replace('<a href="/embed', '<iframe src="/embed').replace("More</a>", "</iframe>")
        for path, body in routes.items()
    }
    markdown = exported(crawl(serve(routes).url), tmp_path)
    assert all(f"€{number}.50" in markdown for number in range(60))


def test_a_site_that_is_all_noindex_has_no_machinery(serve, crawl, tmp_path):
    routes = blog("/birds/{name}/size", lambda name: page("Size", f"<table><tr><td>{name}<td>9 cm</table>"))
    site = serve({path: body.replace("<main>", NOINDEX + "<main>") for path, body in routes.items()})
    assert exported(crawl(site.url), tmp_path).count("9 cm") == 60


def test_the_verdict_outlasts_a_run_and_can_be_overruled(serve, crawl, out):
    site = serve(blog(*MACHINERY["editor"]))
    crawl(site.url, max_pages=63)
    folder = crawl([], max_pages=500)
    parked = next(why for name in NAMES if (why := folder.why(f"{site.url}tool.cgi/{name}")).state == "parked")
    assert folder.status().pages < 75 and parked.detail.endswith("/tool.cgi/{*}")
    file = out / "learned" / "127.0.0.1.json"
    file.write_text(json.dumps({"Machinery": {parked.detail: {"verdict": "content"}}}))
    assert crawl([]).status().pages == 122


def entry(name, excerpt=None):
    excerpt = prose(name)[:90] + "…" if excerpt is None else excerpt
    url = f"/birds/{name}"
    return (
        f"<article><h2>{link(url, title(name))}</h2><p>3 May 2024</p><p>{excerpt} {link(url, 'Read on')}</p></article>"
    )


@pytest.mark.parametrize(
    ("body", "is_kept"),
    [
        ("".join(map(entry, NAMES[:5])), False),
        (entry(NAMES[0], f"{prose(NAMES[0])}</p><p>{prose(NAMES[0] + ' more')}"), False),
        ("".join(f"<p>{link(f'/birds/{name}', title(name))}</p>" for name in NAMES[:9]), False),
        (f"<p>{prose('about this tag', 12)}</p>" + "".join(map(entry, NAMES[:5])), True),
        (entry(NAMES[0]) + entry(NAMES[1], "€17.50"), True),
        (entry(NAMES[0]) + entry("gone"), True),
        (entry(NAMES[0], "In stock") + entry(NAMES[1], "Recalled"), True),
        (entry(NAMES[0]) + entry(NAMES[1]).replace("3 May", "9 June"), True),
    ],
    ids=[
        "excerpts",
        "a whole article",
        "titles",
        "a description",
        "a price",
        "a dead link",
        "labels that differ",
        "other dates",
    ],
)
def test_a_listing_is_fetched_and_left_out_if_all_its_text_is_elsewhere(serve, crawl, tmp_path, body, is_kept):
    routes = {"/": page("Birds", text("home"), link("/tag/owls", "Owls")), "/tag/owls": page("Owls", body)}
    routes |= {
        f"/birds/{name}": page(title(name), link("/tag/owls", "Owls") + text(name), "May 3, 2024") for name in NAMES[:9]
    }
    site = serve(routes)
    folder, source = crawl(site.url), f"Source: {site.url}tag/owls"
    markdown = exported(folder, tmp_path)
    assert (source in markdown) == is_kept and f"Source: {site.url}birds/{NAMES[0]}" in markdown
    assert source in exported(folder, tmp_path, all=True)
    assert ("a listing" in folder.why(site.url + "tag/owls").explanation) != is_kept


def test_tag_pages_that_are_marked_noindex_are_all_fetched(serve, crawl):
    routes = blog("/tag/{number}", lambda name: page("A tag", entry(name), MENU, NOINDEX))
    assert crawl(serve(routes).url).status().pages == 122
