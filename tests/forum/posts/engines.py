"""Made-up forum engines, one for each way of building a page of posts."""

# ruff: noqa: E501

from tests.forum.posts.forums import Engine

MENU = '<a href="/">Crumb Club</a> <a href="/help">Help</a> <a href="/search">Search</a> <a href="/login">Log in</a>'
FOOT = "<div>All times are UTC. The time now is 15 Jun 2025, 12:00.</div><p>Copyright 2009 Crumb Club. Be kind.</p>"
SIMILAR = "".join(
    f"""<tr><td><a href="/t/{n}">Another question about bread, the {word}</a></td><td><a href="/member/{n}">cook{n}</a>
    </td><td>{n} Jan 2023, 10:1{n}</td></tr>"""
    for n, word in enumerate(["first", "second", "third", "fourth", "fifth"], 1)
)
LATEST = "".join(
    f"""<li><a href="/user/{n}" class="username">baker{n}</a> <time>{n} Feb 2025</time>
    <div class="excerpt">Somebody has just said something else, about {word}, in another place.</div></li>"""
    for n, word in enumerate(["rye", "spelt", "oats", "barley"], 1)
)
PAGE = f"""<title>{{title}} - Crumb Club</title><div id="top">{MENU}</div>
    <ol class="breadcrumbs"><li><a href="/">Home</a></li><li><a href="/b/4">{{board}}</a></li></ol>
    <div class="content"><h1>{{title}}</h1>{{pager}}{{opening}}<div>{{posts}}</div></div>
    <div class="sidebar"><h3>Latest</h3><ul>{LATEST}</ul></div><table>{SIMILAR}</table>{FOOT}"""
OLD_PAGE = f"""<title>{{title}} - Crumb Club</title><table><tr><td><h1>Crumb Club</h1>{MENU}</td></tr></table>
    <font size=2><a href="/">Home</a> &gt; <a href="board.cgi?b=4">{{board}}</a> &gt; <b>{{title}}</b></font>{{pager}}
    {{opening}}<table width="100%">{{posts}}</table>{FOOT}"""
BARE_PAGE = "<title>{title}</title><h2>{title}</h2>{pager}{opening}<div>{posts}</div>"
LINES = {"paragraph": "{}", "between": "<br><br>"}
PLAIN = {"paragraph": "{}", "between": "\n\n", "quote": "{author} wrote:\n&gt; {text}"}

ENGINES = {
    "panels": Engine(
        "https://example.org/viewtopic.php?t=7",
        PAGE,
        """<div id="p{id}" class="post bg{number}"><dl class="profile"><dt><a href="/memberlist?u={member}">{author}</a>
        </dt><dd>Master baker</dd><dd><b>Joined:</b> {joined}</dd><dd>Posts: {count}</dd></dl><div class="postbody">
        <h3><a href="#p{id}">{subject}</a></h3><ul class="buttons"><li><a href="/quote?p={id}">Quote</a></li></ul>
        <p class="author">by <b><a href="/memberlist?u={member}">{author}</a></b> » {date}</p>
        <div class="content">{body}</div><div class="signature">{signature}</div></div></div>""",
        "EEE MMM dd, y h:mm a",
        **LINES,
    ),
    "a table each": Engine(
        "https://example.org/showthread.php?t=7",
        PAGE,
        """<table id="post{id}" class="tborder"><tr><td class="thead"><a name="post{id}"></a>{date}</td>
        <td class="thead">#<a href="showpost.php?p={id}"><strong>{number}</strong></a></td></tr><tr><td class="alt2">
        <div id="menu_{id}"><a class="big" href="member.php?u={member}">{author}</a></div><div class="small">Regular</div>
        <div class="small"><div>Join Date: {joined}</div><div>Posts: {count}</div></div></td><td class="alt1">
        <div class="small"><strong>{subject}</strong></div><hr><div id="words_{id}">{body}</div>
        <div>__________________<br>{signature}</div></td></tr>
        <tr><td class="alt2"></td><td class="alt1"><a href="newreply.php?p={id}">Reply With Quote</a></td></tr></table>""",
        "MM-dd-y, hh:mm a",
        quote="""<div style="margin:20px"><div class="small">Quote:</div><table><tr><td class="alt2">
        <div>Originally Posted by <strong>{author}</strong></div><div>{text}</div></td></tr></table></div>""",
        **LINES,
    ),
    "rows with no classes": Engine(
        "https://example.org/board.cgi?read=7",
        OLD_PAGE,
        """<tr><td><a name="{id}"></a><b>{author}</b></td><td><font size=1>Posted {date}</font></td></tr>
        <tr><td><font size=1>Member<br>Posts: {count}</font></td><td><font size=2>{body}</font></td></tr>
        <tr><td colspan=2><a href="board.cgi?reply={id}">Reply</a> | <a href="#top">Top</a></td></tr>""",
        **LINES,
    ),
    "byline below, in German": Engine(
        "https://example.org/beitraege/7-sauerteig",
        PAGE,
        """<section class="eintrag" id="e{id}"><div class="inhalt">{body}</div><div class="fuss">
        <a href="/leute/{member}">{author}</a> schrieb am {date} Uhr <a href="/antworten/{id}">Antworten</a></div></section>""",
        "d. MMMM y 'um' HH:mm",
        "de",
        quote='<div class="zitat"><div>Zitat von {author}</div>{text}</div>',
    ),
    "nested lists, in French": Engine(
        "https://example.org/sujet/7",
        PAGE,
        """<ul><li id="m{id}"><div class="entete"><h4><a href="/~{member}">{author}</a></h4> le {date}</div>
        <div class="corps">{body}</div><a href="/repondre/{id}">Répondre</a>{replies}</li></ul>""",
        "d MMMM y 'à' HH'h'mm",
        "fr",
        has_parents=True,
    ),
    "generated class names": Engine(
        "https://example.org/d/7",
        PAGE,
        """<div class="x9f2k"><div class="q1z"><div class="kk3"><a class="a8b" href="/p/{member}">{author}</a></div>
        <span class="tt5" title="{iso}">a while back</span></div><div class="w0e"><div class="zr4">{body}</div></div>
        <div class="m2m"><button>Like</button><button>Reply</button></div></div>""",
    ),
    "loose text, in Russian": Engine(
        "https://example.org/tema/7.html",
        BARE_PAGE,
        """<div class="zapis"><a name="z{id}"></a><b>{author}</b> ({date})<br><br>{body}<br>
        <a href="/otvet/{id}">Ответить</a></div>""",
        "d MMMM y, HH:mm",
        "ru",
        **LINES,
    ),
    "headings and paragraphs": Engine(
        "https://example.org/discussion/7",
        BARE_PAGE,
        '<h4 id="n{id}">Posted by {author} on {date}</h4>{body}<hr>',
    ),
    "definition list, in Japanese": Engine(
        "https://example.org/test/read.cgi/pan/1700000007/",
        "<title>{title}</title><h1>{title}</h1>{pager}<dl>{posts}</dl>",
        "<dt>{number} ：<font color=green><b>{author}</b></font>：{date} ID:a{id}Zx</dt><dd>{body}</dd>",
        "y/MM/dd(EEE) HH:mm:ss",
        "ja",
        quote="&gt; {text}",
        **LINES,
    ),
    "nested tables, in Chinese": Engine(
        "https://example.org/thread-7-1-1.html",
        PAGE,
        """<div id="post_{id}"><table id="pid{id}"><tr><td class="pls"><div class="authi">
        <a href="space-uid-{member}.html" class="xw1">{author}</a></div><dl><dt>注册时间</dt><dd>{joined}</dd></dl></td>
        <td class="plc"><div class="pi"><strong><a href="goto?pid={id}"><em>{number}</em><sup>#</sup></a></strong>
        <div class="authi"><em id="on{id}">发表于 {date}</em> | <a href="?authorid={member}">只看该作者</a></div></div>
        <div class="pct"><table><tr><td class="t_f" id="m_{id}">{body}</td></tr></table></div></td></tr>
        <tr><td></td><td class="plc"><div class="sign">{signature}</div></td></tr></table></div>""",
        "y-M-d HH:mm",
        "zh",
        quote='<div class="quote"><blockquote>{author} 发表于<br>{text}</blockquote></div>',
        **LINES,
    ),
    "question and answers": Engine(
        "https://example.org/questions/7/sourdough",
        PAGE,
        """<div class="answer" id="a{id}"><div class="votes">{count}</div><div class="answer-text">{body}</div>
        <div class="card">answered <span title="{iso}">long ago</span> <a href="/users/{member}">{author}</a></div></div>""",
        opening="""<div id="question"><div class="ask">{body}</div><a href="/tags/bread">bread</a>
        <p class="meta">asked {date} by <a href="/users/{member}">{author}</a></p></div><h2>Answers</h2>""",
    ),
    "issue board": Engine(
        "https://example.org/projects/oven/issues/7",
        PAGE,
        """<div id="change-{id}" class="journal"><h4><a href="#change-{id}">#{number}</a> Updated by
        <a class="user" href="/users/{member}">{author}</a> <a title="{date}" href="/activity">over 1 year</a> ago</h4>
        <div class="wiki">{body}</div></div>""",
        "MM/dd/y hh:mm a",
        opening="""<div class="issue details"><p class="author">Added by <a class="user" href="/users/{member}">{author}</a>
        <a title="{date}" href="/activity">over 1 year</a> ago.</p><table><tr><th>Status:</th><td>New</td>
        <th>Priority:</th><td>Normal</td></tr></table><hr><div class="description"><p><strong>Description</strong></p>
        <div class="wiki">{body}</div></div></div><h3>History</h3>""",
    ),
    "bug tracker": Engine(
        "https://example.org/show_bug.cgi?id=7",
        PAGE,
        """<div id="c{number}" class="entry"><div class="entry_head"><a href="show_bug.cgi?id=7#c{number}">Comment {number}
        </a><span class="vcard"><span class="fn">{author}</span></span> <span>{date} UTC</span></div>
        <pre class="entry_words">{body}</pre></div>""",
        "y-MM-dd HH:mm:ss",
        **PLAIN,
    ),
    "indented rows": Engine(
        "https://example.org/item?id=7",
        OLD_PAGE,
        """<tr class="row" id="{id}"><td><table><tr><td indent="{level}"><img src="s.gif" width="{indent}"></td><td>
        <div><span class="head"><a href="user?id={member}">{author}</a> <span class="age" title="{iso}">
        <a href="item?id={id}">11 months ago</a></span> | <a href="#{parent}">parent</a></span></div>
        <div class="comment"><div class="words">{body}</div><div class="reply"><a href="reply?id={id}">reply</a></div></div>
        </td></tr></table></td></tr>""",
        quote="<p>&gt; {text}</p>",
        has_parents=True,
    ),
    "indented by style, in Spanish": Engine(
        "https://example.org/hilo/7",
        PAGE,
        """<article style="margin-left: {indent}px" id="r{id}"><header><strong class="autor">{author}</strong>
        <small>{date}</small></header>{body}<footer><a href="/responder/{id}">Responder</a></footer></article>""",
        "d 'de' MMMM 'de' y, H:mm",
        "es",
        has_parents=True,
    ),
    "microdata, in Polish": Engine(
        "https://example.org/w/7",
        PAGE.replace('class="content"', 'itemscope itemtype="https://schema.org/DiscussionForumPosting"'),
        """<div itemprop="comment" itemscope><span itemprop="author" itemscope><span itemprop="name">{author}</span></span>
        <meta itemprop="datePublished" content="{iso}"><div itemprop="text">{body}</div></div>""",
        language="pl",
    ),
    "custom elements": Engine(
        "https://example.org/r/bread/comments/7/",
        PAGE,
        """<talk-comment author="{author}" id="t1_{id}"><div slot="meta"><a href="/user/{member}/">{author}</a>
        <time datetime="{iso}">1y ago</time></div><div slot="comment" class="md text-14">{body}</div>
        <talk-actions><button>Reply</button></talk-actions>{replies}</talk-comment>""",
        has_parents=True,
    ),
    "a thread of mail": Engine(
        "https://example.org/bread/20240301.7@example.org/T/",
        BARE_PAGE,
        """<pre id="m{id}"><b>{subject}</b>\n<b>From:</b> {author} &lt;m{member}@example.org&gt;\nDate: {date} +0000
To: bread@example.org\n\n{body}\n\n-- \n{signature}\n\n<a href="../{id}/">permalink</a> <a href="../{id}/raw">raw</a></pre><hr>""",
        "EEE, d MMM y HH:mm:ss",
        **PLAIN,
    ),
}

# Archives with a page for each message.
MAIL_PAGES = {
    "name and date under the heading": Engine(
        "https://example.org/archives/bread/2024-March/000007.html",
        "<title>[bread] {title}</title><h1>[bread] {title}</h1>{posts}<hr><a href='/info'>More about this list</a>",
        """<b>{author}</b> <a href="mailto:bread@example.org">m{member} at example.org</a><br><i>{date}</i>
        <p><ul><li>Previous message: <a href="{parent}.html">[bread] Something else altogether</a></li>
        <li><b>Messages sorted by:</b> <a href="date.html#{id}">[ date ]</a> <a href="thread.html#{id}">[ thread ]</a>
        </li></ul><hr><pre>{body}\n\n-- \n{signature}\n</pre>""",
        "EEE MMM d HH:mm:ss 'UTC' y",
        **PLAIN,
    ),
    "a list of headers": Engine(
        "https://example.org/bread/msg00007.html",
        "<title>{title}</title>[<a href='maillist.html'>Date Index</a>]<h1>{title}</h1><hr>{posts}<hr>",
        """<ul><li><em>To</em>: bread@example.org</li><li><em>Subject</em>: {subject}</li>
        <li><em>From</em>: {author} &lt;<a href="mailto:m@example.org">m{member}@example.org</a>&gt;</li>
        <li><em>Date</em>: {date} +0000</li></ul><hr>{body}<hr><ul><li>Prev by Date:
        <strong><a href="msg{parent}.html">Something else altogether</a></strong></li></ul>""",
        "EEE, d MMM y HH:mm:ss",
    ),
    "a table of headers": Engine(
        "https://example.org/a/7",
        BARE_PAGE,
        """<table><tr><th>From:</th><td>"{author}" &lt;m{member}(at)example(dot)org&gt;</td></tr><tr><th>Subject:</th>
        <td>{subject}</td></tr><tr><th>Date:</th><td>{date}</td></tr></table><div class="mail">{body}</div>""",
        "y-MM-dd HH:mm:ss",
        quote="<p>{author} wrote:<br>&gt; {text}</p>",
    ),
}
