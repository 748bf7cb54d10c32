import pytest

from salticid.model.assets import named_by
from salticid.model.capture import Capture
from salticid.model.page import Page
from salticid.model.settings import DEFAULTS
from salticid.model.visit import Visit

HOME = "http://a.example/d/"


def named(body, kind="frame", content_type="text/html", headers=()):
    capture = Capture(HOME, 0, 200, headers=[(b"Content-Type", content_type.encode()), *headers], body=body.encode())
    found = named_by(Page(Visit(HOME), capture, DEFAULTS), kind)
    return " ".join(f"{kind}:{url.removeprefix(HOME)}" for url, kind in found.items())


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<video src=v poster=p><source src=s#t=5><track src=t></video>", "media:v image:p media:s track:t"),
        ("<audio><source src=a></audio>", "media:a"),
        ('<picture><source srcset="a 1x, b,c 2x"><img src=d></picture>', "image:a image:b,c image:d"),
        (
            '<img src="data:," data-lazy-src=a.png data-lazy-srcset="b.png 2x" data-lazy=true>',
            "image:a.png image:b.png",
        ),
        ('<div data-bg="url(a)" data-background-image=b.jpg data-src=/page>', "image:a image:b.jpg"),
        ("<video data-src=/d/v data-poster=/d/p></video>", "media:v image:p"),
        ("<noscript><img src=a></noscript><input type=IMAGE src=b><input src=c>", "image:a image:b"),
        (
            '<link rel="shortcut icon" href=a><link rel=mask-icon href=b><link rel=manifest href=c>',
            "icon:a icon:b manifest:c",
        ),
        ('<link rel=preload as=font href=a><link rel=preload as=image imagesrcset="b 2x">', "font:a image:b"),
        ("<link rel=prefetch href=next><link rel=prefetch as=script href=a><link rel=canonical href=c>", "script:a"),
        ("<object data=a.svg></object><embed src=b.mp4><iframe src=c></iframe>", "frame:a.svg media:b.mp4 frame:c"),
        ('<iframe srcdoc="<img src=a>"></iframe><iframe src=about:blank></iframe>', "image:a"),
        (
            "<svg><use href=a#i /><use href=#own /><image xlink:href=b /><feImage href=c /></svg>",
            "image:a image:b image:c",
        ),
        ("<body background=a><p style=\"background:image-set('b' 1x)\">", "image:a image:b"),
        ("<style>@import url(a); @font-face{src:url(b.woff2?v)}</style>", "style:a font:b.woff2?v"),
        ("<script type=module>import './a'</script><script type=text/plain src=b></script>", "script:a"),
        ('<script type=importmap>{"imports": {"x": "./a", "y/": "./b/"}}</script>', "script:a"),
        ("<template><img src=a></template><p><template shadowrootmode=open><img src=b></template>", "image:b"),
        ('<img src=""><img src="{{ photo }}"><img src=./><img src="javascript:0">', ""),
        ("<base href=/d/e/><img src=a>", "image:e/a"),
    ],
)
def test_what_markup_names(markup, expected):
    assert named(markup) == expected


def test_a_link_header_names_what_to_preload():
    assert named("", headers=[(b"Link", b"<a>; rel=preload; as=style, <b>; rel=next")]) == "style:a"


def test_a_module_names_its_imports_but_not_those_that_it_only_mentions():
    source = """
        import x, {y} from "./a"; export*from'./b'; import "react"; const c = await import(`./c`);
        /** @type {import('./types')} */ // import "./old"
        log("import './quoted'", Array.from("./text"), import("./" + name), new URL("e.png", import.meta.url))
    """
    assert named(source, "script", "text/javascript") == "script:a script:b script:c image:e.png"


@pytest.mark.parametrize(
    ("body", "kind", "content_type", "expected"),
    [
        ('{"icons": [{"src": "a"}, 1, {}], "start_url": "b"}', "manifest", "application/manifest+json", "icon:a"),
        ("[", "manifest", "application/json", ""),
        ('<svg xmlns="http://www.w3.org/2000/svg"><image href="a"/></svg>', "frame", "image/svg+xml", "image:a"),
        ("p { background: url(a) }", "style", "text/plain", "image:a"),
        ("<!doctype html><img src=deeper/a>", "image", "text/html", ""),
    ],
)
def test_what_an_asset_needs_depends_on_how_it_is_loaded(body, kind, content_type, expected):
    assert named(body, kind, content_type) == expected
