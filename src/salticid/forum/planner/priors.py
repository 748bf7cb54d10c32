"""Prior chances that a link leads to wanted content, before any like it has been fetched.

This only orders the samples: what is followed is decided by what they bring. So the words here are hints, and a
site that uses none of them costs a few more requests.
"""

import re
from itertools import islice
from statistics import fmean

from selectolax.lexbor import LexborNode

from salticid.forum import url_patterns
from salticid.forum.plan import Role, Way
from salticid.forum.planner.links import Group, Link, ancestors, text_of
from salticid.web import urls
from salticid.web.tree import relations

_FORUM = re.compile(
    r"for(?:um|en|o\b|os\b)|fórum|board|bbs|thread|topic|discus|diskus|communit|issue|ticket|\bbugs?\b|question"
    r"|archiv|categor|kategor|\blists?\b|them(?:a|en)|sujet|\btemas?\b|форум|темы|论坛|論壇|掲示板|フォーラム|게시판|منتد"
)
_CATALOGUE = re.compile(
    r"shop|store|catalog|katalog|categor|kategor|collection|produ[ck]t|recipe|reference|contents|archiv|каталог|商品"
)
_EVERYTHING = re.compile(r"\b(?:all|alle|tous|todos|tutti|latest|closed|resolved|older|index)\b|все|全部|すべて")
_ERRAND = re.compile(
    r"log.?(?:in|on|out)|sign.?(?:in|up)|regist|passw|account|profil|member|\busers?\b|author|search|such|recherch|busca"
    r"|\b(?:new|create|publish|add|edit|reply|quote|report|share|print|raw|source|vote|like|rss|atom|feeds?|help|faq"
    r"|about|contact|terms|privacy|cart|basket|checkout|wishlist|compare|calendar|stats|tags?)\b|newreply|posting"
    r"|sort|order|subscri|download|export|attach|unread|unanswered|lang|\.(?:json|xml|txt|gz|pdf|mbox)\b|anmeld|поиск|вход"
)
_ONE_POST = re.compile(r"(?:^| |\d\.)(?:p|pid|post|msg|goto|last|lastpost|newpost|unread)(?:\b|\d)")
_FRAME = re.compile(r"nav|menu|footer|sidebar|toolbar|dropdown|widget")
_TRAIL = re.compile(r"crumb|navbit|linktree|navtree|trail")
_TITLE = 12  # Bytes of UTF-8, so that a few characters of Chinese are enough.
_LOOKED_AT = 12


def has_titles(group: Group) -> bool:
    """Whether the links name different things in several words, as the rows of a list do."""
    texts = {link.text for link in group.links if any(map(str.isalpha, link.text))}
    is_long = (len(text.encode()) >= _TITLE and (" " in text or not text.isascii()) for text in texts)
    return len(texts) >= min(3, len(group.links)) and fmean(is_long) > 0.5


def heads_rows(group: Group) -> bool:
    return fmean(_leads(link, row) for link, row in zip(group.links[:_LOOKED_AT], group.rows, strict=False)) > 0.5


def of_group(group: Group, url: str, role: Role, linked: set[str]) -> float:
    """The prior of a group of links. `linked` is all that the page links to."""
    if group.way is not Way.OUT:
        return 0.9 if group.way is Way.NEXT else 0.13
    links = group.links[:_LOOKED_AT]
    surroundings = _surroundings(links[0].node)
    if "noscript" in surroundings or links[0].node.tag in ("frame", "body"):
        return 0.6
    if _TRAIL.search(surroundings) or any(_says_up(link.node) for link in links):
        return 0.6 if role is Role.TARGET else 0.45
    in_frame = _FRAME.search(surroundings) is not None
    repeats = len(links) > 1 and len({link.text for link in links}) == 1
    if role is Role.TARGET:
        return 0.05 if repeats else 0.2 if in_frame else 0.12
    if not any(char.isalpha() for link in links for char in link.text) and any(link.text for link in links):
        return 0.1  # Page numbers of other lists, or arrows.
    if all(_is_variant(link.url, url) for link in links):
        return 0.18
    if len(bare := {link.url.partition("?")[0] for link in links if "?" in link.url}) > 1 and bare <= linked:
        return 0.08  # Each is another link with an option, such as a colour.
    leads = heads_rows(group)
    if len(links) == 1 or in_frame:
        return 0.22 + 0.1 * (leads and not in_frame and has_titles(group))
    if repeats:
        return 0.35 if leads else 0.08
    if fmean(link.recurs for link in links) > 0.15 and not has_titles(group):
        return 0.15  # Authors or tags.
    return 0.15 + 0.3 * leads + 0.38 * has_titles(group) + 0.002 * min(50, len(group.links))


def of_link(link: Link, url: str, is_title: bool, for_forum: bool) -> float:
    """A factor on one link's prior. A title's words say nothing of the kind of page, so then only its URL counts."""
    own = set(url_patterns.split(urls.target(url)))
    parts = [part for part in url_patterns.split(urls.target(link.url)) if part not in own]
    words = " ".join([part for part in parts if len(part) < 16] if is_title else [*parts, link.text])
    words = words.lower().replace("_", " ")
    factor = 1.0
    if _ERRAND.search(words):
        factor = 0.6 if is_title else 0.25
    elif (_FORUM if for_forum else _CATALOGUE).search(words):
        factor = 1.1 if is_title else 1.7
    if not is_title and _EVERYTHING.search(words):
        factor = max(1.0, factor) * 1.7
    if _says_up(link.node):
        factor = 2.5
    elif _is_above(link.url, url):
        factor = max(factor, 1.0) * 1.6
    elif link.url.startswith(url.rstrip("/") + "/") and urls.target(url) != "/":
        factor *= 1.15
    if "#" in (link.node.attributes.get("href") or "") or _ONE_POST.search(" ".join(parts[-3:])):
        factor *= 0.55
    return factor * (0.6 if "nofollow" in relations(link.node.attributes.get("rel")) else 1.0)


def _says_up(node: LexborNode) -> bool:
    return "up" in relations(node.attributes.get("rel")) or (node.attributes.get("accesskey") or "").lower() == "u"


def _is_above(link: str, url: str) -> bool:
    return "?" not in link and url.startswith(folder := re.sub(r"index\.\w+$", "", link)) and url != folder


def _is_variant(link: str, url: str) -> bool:
    """Whether the link is the same list, sorted or filtered. Not so where all of a site's pages share a path."""
    (path, _, query), (own_path, _, own_query) = link.partition("?"), url.partition("?")
    return path == own_path and (own_query in query if own_query else not re.search(r"\d", query))


def _surroundings(node: LexborNode) -> str:
    names = []
    for step in [node, *islice(ancestors(node), 5)]:
        found = step.attributes
        names += [step.tag, *(found.get(name) for name in ("class", "id", "role", "rel", "itemtype", "aria-label"))]
    return " ".join(filter(None, names)).lower()


def _leads(link: Link, row: LexborNode) -> bool:
    """Whether it is the first link with words in its row. One of several links in a cell has no row."""
    worded = (node for node in islice(row.css("a[href]"), 6) if any(map(str.isalpha, text_of(node))))
    first = next(worded, link.node)
    return bool(link.text) and row.mem_id != link.node.mem_id and first.mem_id == link.node.mem_id
