"""The ways in which made-up forums differ. A `+` marks the address of a further page."""

_KINDS = "home home+ board board+ sort thread thread+ post print user errand".split()


def _scheme(*addresses, **more):
    return dict(zip(_KINDS, " ".join(addresses).replace("~", "").split(" "), strict=True)) | more


ADDRESSES = {
    "offsets": _scheme(
        "index.php index.php?start={offset} viewforum.php?f={id} viewforum.php?f={id}&start={offset}",
        "viewforum.php?f={id}&sk=t viewtopic.php?f={board}&t={id} viewtopic.php?f={board}&t={id}&start={offset}",
        "viewtopic.php?p={post} viewtopic.php?f={board}&t={id}&view=print memberlist.php?mode=view&u={user}",
        "{what}.php?p={number}",
    ),
    "one script": _scheme(
        "index.php index.php?start={offset} index.php?board={id}.0 index.php?board={id}.{offset}",
        "index.php?board={id}.0;sort=views index.php?topic={id}.0 index.php?topic={id}.{offset}",
        "index.php?topic={id}.msg{post} index.php?action=printpage;topic={id}.0 index.php?action=profile;u={user}",
        "index.php?action={what};msg={number}",
    ),
    "slugs in queries": _scheme(
        "forum.php forum.php?page={n} list.php?{id}-{slug} list.php?{id}-{slug}/page{n} list.php?{id}-{slug}&order=asc",
        "show.php?{id}-{slug} show.php?{id}-{slug}/page{n} show.php?{id}-{slug}&p={post} print.php?t={id}",
        "member.php?{user}-{name} misc.php?do={what}&p={number}",
    ),
    "keywords": _scheme(
        "~ page-{n} forums/{slug}.{id}/ forums/{slug}.{id}/page-{n} forums/{slug}.{id}/?order=title",
        "threads/{slug}.{id}/",
        "threads/{slug}.{id}/page-{n} threads/{slug}.{id}/post-{post} threads/{slug}.{id}/print members/{name}.{user}/",
        "{what}/{number}",
        redirects=True,
    ),
    "letters": _scheme(
        "~ ?page={n0} c/{slug}/{id} c/{slug}/{id}?page={n0} c/{slug}/{id}/l/top t/{slug}/{id} t/{slug}/{id}?page={n}",
        "t/{slug}/{id}/{post} t/{slug}/{id}/print u/{name} {what}?n={number}",
    ),
    "numbers": _scheme(
        "~ 0-{n}.html 1-{id}-1.html 1-{id}-{n}.html 1-{id}-1.html?o=2 2/{id}-1-1.html 2/{id}-{n}-1.html 3/{post}.html",
        "4/{id}.html 5/{user}.html 6.php?m={what}&i={number}",
    ),
    "slugs": _scheme(
        "~ page/{n}/ {slug}/ {slug}/page/{n}/ {slug}/?by=age {section}/{slug}/ {section}/{slug}/page/{n}/",
        "{section}/{slug}/?reply={post} {section}/{slug}/?plain=1 people/{name}/ {what}/?to={number}",
    ),
    "flat": _scheme(
        "~ ?seite={n} {slug} {slug}?seite={n} {slug}?folge=alt {slug} {slug}?seite={n} {slug}?beitrag={post}",
        "{slug}?druck=ja {name} {what}?nr={number}",
    ),
    "hashes": _scheme(
        "~ ?after={cursor} x/{hash} x/{hash}?after={cursor} x/{hash}?o=old x/{hash} x/{hash}?after={cursor}",
        "x/{hash}/{post} x/{hash}.txt y/{name} z/{what}?id={number}",
    ),
}

SKINS = {
    "table": {
        "page": "<table><tr><td>{menu}</td></tr></table><p>{trail}</p><h1>{title}</h1>{body}",
        "boards": "<table>{}</table>",
        "board": "<tr><td><b>{name}</b><br>{about}</td><td>{count}</td><td>{last}</td></tr>",
        "threads": '<table width="100%">{}</table>',
        "thread": "<tr><td>{name} <span>{pages}</span></td><td>{starter}</td><td>{replies}</td><td>{views}</td>"
        "<td>{last}</td></tr>",
        "posts": '<div id="posts">{}</div>',
        "post": '<table class="post" id="p{id}"><tr><td class="author">{author}</td><td>{time} {link}</td></tr>'
        '<tr><td colspan="2"><div class="text">{text}</div><div>{buttons}</div>{replies}</td></tr></table>',
    },
    "semantic": {
        "page": '<header><nav>{menu}</nav></header><main><div class="breadcrumbs">{trail}</div><h1>{title}</h1>'
        "{body}</main>",
        "boards": '<ul class="nodes">{}</ul>',
        "board": '<li class="node"><h3>{name}</h3><p>{about}</p><i>{count}</i><div class="latest">{last}</div></li>',
        "threads": '<ol class="topics">{}</ol>',
        "thread": '<li class="{parity} topic"><h3>{name}</h3><span class="jump">{pages}</span><div class="by">'
        "{starter}</div>"
        '<dl><dd>{replies}<dd>{views}</dl><div class="latest">{last}</div></li>',
        "posts": '<section class="thread">{}</section>',
        "post": '<article class="message" id="p{id}"><header><span class="username">{author}</span> <time>'
        "{time}</time> "
        '{link}</header><div class="body">{text}</div><footer>{buttons}</footer>{replies}</article>',
    },
    "foreign": {
        "page": '<div class="kopf">{menu}</div><div class="pfad">{trail}</div><div class="inhalt"><h2>'
        "{title}</h2>{body}</div>",
        "boards": '<div class="bretter">{}</div>',
        "board": '<div class="brett"><div class="t">{name}</div><div>{about} {count}</div><div class="l">'
        "{last}</div></div>",
        "threads": '<div class="faeden">{}</div>',
        "thread": '<div class="faden"><div class="s">{starter}</div><div class="t">{name}</div><div class="z">'
        "{pages}</div></div>"
        '<div class="zahlen"><span>{replies}</span> <span>{views}</span><div class="l">{last}</div></div>',
        "posts": '<div class="beitraege">{}</div>',
        "post": '<div class="beitrag" id="p{id}"><div class="autor">{author}</div><div class="zeit">{time} {link}</div>'
        '<div class="worte">{text}</div><div class="knoepfe">{buttons}</div>{replies}</div>',
    },
}

_NAMES = "home forum next previous search help members login register sort new reply quote report print".split()
_LANGUAGES = {
    "en": "Index Community Next Back Search Help Members Login Register Sort New Reply Quote Report Print",
    "de": "Übersicht Treff Weiter Zurück Suche Hilfe Leute Anmelden Beitreten Ordnen Neu Antwort Zitat Melden Druck",
    "zh": "首页 社区 下一页 上一页 搜索 帮助 会员 登录 注册 排序 发帖 回复 引用 举报 打印",
    # The planner knows no word of this one.
    "hu": "Kezdőlap Társalgó Tovább Vissza Keresés Súgó Tagok Belépés Felvétel Sorrend Új Válasz Idézet Panasz Lap",
}
_TIMES = {"en": "%b %d, %Y %H:%M", "de": "%d.%m.%Y, %H:%M", "zh": "%Y-%m-%d %H:%M", "hu": "%Y.%m.%d. %H:%M"}
WORDS = {
    language: dict(zip(_NAMES, words.split(), strict=True)) | {"time": _TIMES[language]}
    for language, words in _LANGUAGES.items()
}


def window(forum, page, count, url):
    shown = [n for n in range(count) if n in (0, count - 1) or abs(n - page) <= 1]
    numbers = [f"<b>{n + 1}</b>" if n == page else forum.link(url(n), n + 1) for n in shown]
    return f"<div>{' '.join(numbers)}</div>" if count > 1 else ""


def steps(forum, page, count, url):
    turns = [(n, name) for n, name in ((page - 1, "previous"), (page + 1, "next")) if 0 <= n < count]
    return f"<p>{' '.join(forum.link(url(n), forum.words[name]) for n, name in turns)}</p>"


def onclick(forum, page, count, url):
    return (
        "<div>"
        + "".join(f"<span onclick=\"location.href='{url(n)}'\">{n + 1}</span> " for n in range(count))
        + "</div>"
    )


def function(forum, page, count, url):
    """It needs addresses that end in the page's number."""
    script = f"<script>function go(n) {{ window.location = '{url(0)[:-1]}' + n; }}</script>"
    return (
        f"{script}<div>{' '.join(f'<a href=javascript:go({n + 1})>{n + 1}</a>' for n in range(count) if url(n))}</div>"
    )


def menu(forum, page, count, url):
    options = "".join(f'<option value="{url(n)}">{n + 1}</option>' for n in range(count))
    return f'<select onchange="location = this.value">{options}</select>'


def more(forum, page, count, url):
    return f'<button class="btn" data-url="{url(page + 1)}">{forum.words["next"]}</button>' if page + 1 < count else ""


PAGERS = {pager.__name__: pager for pager in (window, steps, onclick, function, menu, more)}
