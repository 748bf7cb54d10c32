"""No word of an article's body is lost, whatever its elements are called."""

import random
from itertools import count

import pytest

from salticid.extract.roles import BY_WORD, HIDING_CLASSES
from tests.extract.pages import MENU, declared, extract
from tests.server import prose

NAMES = sorted({*BY_WORD, *HIDING_CLASSES, "anchorWithStickyNavbar_x", "sd-dropdown", "wp-caption", "note", "text"})
PARTS = [
    "<p @>{long}</p>",
    "<p @>{long} <span @>{short}</span> <a @ href=/more>{short}</a></p>",
    "<p @>{short}</p>",
    "<h2 @>{short}</h2><p @>{long}</p>",
    "<div @>{long}</div>",
    "<div @><p @>{long}</p><p @>{long}</p></div>",
    "<section @><h3 @>{short}</h3><p @>{long}</p></section>",
    "<ul @><li @>{short}<li @>{long}</ul>",
    "<table @><tr @><th @>{short}<th>{short}<tr><td @>{short}<td>{short}</table>",
    "<figure @><img src=a.png><figcaption @>{short}</figcaption></figure>",
    "<details @><summary @>{short}</summary><div @><p>{long}</p></div></details>",
    "<blockquote @><p @>{long}</p></blockquote>",
    "<dl @><dt @>{short}<dd @>{long}</dl>",
    "<div @><pre @>{short}</pre></div>",
]
FRAMES = [
    "<main @><article @>{heading}{body}</article></main>",
    "<article @><header @>{heading}</header><div @>{body}</div></article>",
    "<div @>{heading}{body}</div>",
    "<main @>{heading}<div @><div @>{body}</div></div></main>",
]
FURNITURE = "<aside><h3>Popular</h3><ul><li><a href=/a>One story</a><li><a href=/b>Another</a></ul></aside>"
FURNITURE += f"<footer>{''.join(f'<div><a href=/{n}>Link {n}</a></div>' for n in range(40))}</footer>"


def article(seed):
    """The HTML, and how many numbered words it has."""
    rng, numbers = random.Random(seed), count()
    parts = PARTS[:1] * 2 + rng.choices(PARTS, k=rng.randint(1, 12))
    rng.shuffle(parts)
    html = rng.choice(FRAMES).format(heading="<h1 @>{short}</h1>", body="".join(parts))
    while "@" in html:
        html = html.replace("@", f"{rng.choice(['class', 'class', 'id', 'title'])}={rng.choice(NAMES)}", 1)
    for name, words in (("{long}", 25), ("{short}", 3)):
        while name in html:
            html = html.replace(name, f"{prose(rng.random(), words)} w{next(numbers)}w", 1)
    return html, next(numbers)


@pytest.mark.parametrize("head", ["", declared("NewsArticle")])
def test_every_word_of_a_body_is_in_the_markdown(head):
    for seed in range(300):
        html, words = article(seed)
        markdown = extract(MENU + html + FURNITURE, head).markdown
        assert not [number for number in range(words) if f"w{number}w" not in markdown], (seed, html)
        assert "Another" not in markdown and "About us" not in markdown, seed
