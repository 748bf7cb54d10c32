"""Made-up sites that are not built like boards: a list archive, an issue tracker, a shop and a blog."""

import random
from datetime import datetime, timedelta

from tests.forum.planner.forums import AUTHORS, Post
from tests.forum.planner.sites import MadeUp, a, pages_of, phrase, slug
from tests.server import prose


def _posts(count):
    return [Post(n, AUTHORS[n * 7 % 12], datetime(2024, 1, 2) + timedelta(hours=53 * n)) for n in range(1, count + 1)]


class Archive(MadeUp):
    """One page for each message, and each month listed in four orders."""

    ORDERS = ("thread", "subject", "author", "date")

    def __init__(self):
        super().__init__()
        self.posts = _posts(45)
        self.months = sorted({post.time.month for post in self.posts})
        self.entry = self.at("/pipermail/talk/", self.home)
        self.sample = self.url(self.posts[20])

    def tokens(self):
        return {f"zq{post.id}x" for post in self.posts}

    def useful(self):
        return {self.entry, *map(self.url, self.posts), *(self.list_url(month, "thread") for month in self.months)}

    def url(self, post):
        return self.at(f"{self.entry}2024-{post.time:%B}/{post.id:06}.html", self.message, post)

    def list_url(self, month, order):
        return self.at(f"{self.entry}2024-{datetime(2024, month, 1):%B}/{order}.html", self.month, month)

    def orders(self, month):
        return " ".join(a(self.list_url(month, order), f"[ {order.title()} ]") for order in self.ORDERS)

    def subject(self, post):
        return f"[Talk] {phrase(post.id // 4, 4)}"

    def home(self):
        rows = "".join(f"<tr><td>2024-{month}:</td><td>{self.orders(month)}</td></tr>" for month in self.months)
        return f"<title>The Talk Archives</title><h1>The Talk Archives</h1><table>{rows}</table>"

    def month(self, month):
        posts = [post for post in self.posts if post.time.month == month]
        rows = "".join(f"<li>{a(self.url(post), self.subject(post))} <i>{post.author}</i>" for post in posts)
        return f"<title>Talk</title><ul><li>{self.orders(month)}<li>{a(self.entry, 'More info')}</ul><ul>{rows}</ul>"

    def message(self, post):
        near = [other for other in self.posts if abs(other.id - post.id) == 1 and other.time.month == post.time.month]
        links = "".join(
            f"<li>{'Next' if other.id > post.id else 'Previous'} message: {a(self.url(other), self.subject(other))}"
            for other in near
        )
        return (
            f"<title>{self.subject(post)}</title><h1>{self.subject(post)}</h1><b>{post.author}</b> "
            f"{a('mailto:talk@example.org', post.author + ' at example.org')}<br><i>"
            f"{post.time:%a %b %d %H:%M:%S UTC %Y}</i>"
            f"<ul>{links}<li>Messages sorted by: {self.orders(post.time.month)}</ul><hr><pre>{post.text}</pre><hr>"
        )


class Tracker(MadeUp):
    """Its list shows the open issues. The closed ones are behind one filter among many."""

    def __init__(self):
        super().__init__()
        self.issues = dict(enumerate(pages_of(_posts(84), 3), 1))
        self.entry = self.list_url("open")
        self.sample = self.url(9)

    def tokens(self):
        return {f"zq{post.id}x" for posts in self.issues.values() for post in posts}

    def useful(self):
        return {*map(self.url, self.issues), *(self.list_url(state, n) for state in ("open", "closed") for n in (0, 1))}

    def url(self, number):
        return self.at(f"/acme/tool/issues/{number}", self.issue, number)

    def list_url(self, state, page=0, **filters):
        query = {"state": state} | filters | ({"page": page + 1} if page else {})
        text = "" if query == {"state": "open"} else "?" + "&".join(f"{name}={value}" for name, value in query.items())
        return self.at(f"/acme/tool/issues{text}", self.list, state, page, filters)

    def code(self, path):
        files = (a(self.at(f"{path}/{name}", self.code, f"{path}/{name}"), name) for name in phrase(path, 6).split())
        return self.frame(
            path, "<table>" + "".join(f"<tr><td>{link}</td><td>{prose(link, 5)}</td></tr>" for link in files)
        )

    def frame(self, title, body):
        tabs = [
            a(self.at(f"/acme/tool/{tab}", self.code, f"/acme/tool/{tab}"), tab) for tab in ("src", "wiki", "releases")
        ]
        return f"<title>{title}</title><nav>{' '.join(tabs)} {a(self.entry, 'Issues')}</nav><main>{body}</main>"

    def list(self, state, page, filters):
        numbers = [n for n in self.issues if n % 2 == (state == "open") and n % filters.get("label", 1) == 0]
        pages = pages_of(numbers[:: 1 if "sort" in filters else -1], 8)
        menus = [a(self.list_url(state, sort=order), order) for order in ("oldest", "busiest", "quietest")]
        menus += [a(self.list_url(state, label=n), phrase(n, 1)) for n in range(2, 9)]
        tabs = " ".join(a(self.list_url(one, **filters), f"14 {one.title()}") for one in ("open", "closed"))
        rows = "".join(
            f'<li><div class="title">{a(self.url(n), phrase(f"issue {n}", 5))}</div>#{n} <span>'
            f"{len(self.issues[n]) - 1}</span>"
            for n in pages[page]
        )
        pager = " ".join(a(self.list_url(state, n, **filters), n + 1) for n in range(len(pages)))
        body = f'<div class="dropdown">{" ".join(menus)}</div><div>{tabs}</div>'
        body += f'<ul>{rows}</ul><div class="pages">{pager}</div>'
        return self.frame("Issues", body)

    def issue(self, number):
        comments = "".join(
            f'<div class="comment" id="c{post.id}"><div class="head"><a class="author">{post.author}</a> commented '
            f'<time datetime="{post.time:%Y-%m-%dT%H:%M:%SZ}">long ago</time></div><div class="text">'
            f"{post.text}</div></div>"
            for post in self.issues[number]
        )
        return self.frame(title := phrase(f"issue {number}", 5), f"<h1>{title}</h1>{comments}")


class Shop(MadeUp):
    """Departments, shelves with filters, products that recommend each other, and an endless blog."""

    def __init__(self, flat=False, shelves=6, products=90):
        super().__init__()
        self.flat = flat  # Every page is then `/its-name`.
        self.stock = {phrase(f"shelf {n}", 2): [] for n in range(shelves)}
        self.rng = random.Random(5)
        for _ in range(products):
            self.add()
        self.entry = self.at("/", self.home)
        self.sample = self.url(self.products()[7])

    def add(self):
        self.rng.choice(list(self.stock.values())).append(phrase(f"product {len(self.products())}", 3))

    def products(self):
        return [product for products in self.stock.values() for product in products]

    def targets(self):
        return set(map(self.url, self.products()))

    def perfect(self):
        return 3 + sum(len(pages_of(products, 8)) + len(products) for products in self.stock.values())

    def place(self, folder, name, view, *arguments, query=""):
        return self.at(f"/{'' if self.flat else folder + '/'}{slug(name)}{query}", view, *arguments)

    def url(self, product):
        return self.place("item", product, self.product, product)

    def shelf_url(self, shelf, page=0, query=""):
        return self.place("aisle", shelf, self.shelf, shelf, page, query=query or (f"?p={page + 1}" if page else ""))

    def cards(self, products):
        cards = (
            f'<div class="card">{a(self.url(name), "<img src=a.jpg>")}<h3>{a(self.url(name), name)}</h3><span>€9</span>'
            f"{a(self.at(f'/basket?add={slug(name)}', self.story, 'Basket'), 'Buy')}</div>"
            for name in products
        )
        return f'<div class="grid">{"".join(cards)}</div>'

    def frame(self, title, body):
        top = [a(self.place("dept", name, self.department, n), name) for n, name in enumerate(("Indoors", "Outdoors"))]
        top += [
            a(self.place("info", name, self.story, name), name) for name in ("Journal", "Shipping", "Jobs", "Press")
        ]
        menu = "".join(f"<li>{link}" for link in top)
        return f"<title>{title}</title><header>{a('/', 'Acme')}<ul>{menu}</ul></header><main>{body}</main>"

    def home(self):
        return self.frame("Acme", f'<div class="hero"><h1>Acme</h1></div>{self.cards(self.products()[::25])}')

    def department(self, number):
        tiles = "".join(f"<li>{a(self.shelf_url(shelf), shelf)}" for shelf in list(self.stock)[number::2])
        return self.frame(f"Department {number}", f'<h1>Department</h1><ul class="tiles">{tiles}</ul>')

    def shelf(self, shelf, page):
        pages = pages_of(self.stock[shelf], 8)
        filters = " ".join(a(self.shelf_url(shelf, query=f"?colour={name}"), name) for name in ("red", "teal", "sand"))
        pager = " ".join(a(self.shelf_url(shelf, n), n + 1) for n in range(len(pages)))
        return self.frame(shelf, f"<h1>{shelf}</h1><aside>{filters}</aside>{self.cards(pages[page])}<div>{pager}</div>")

    def product(self, name):
        rng, shelf = random.Random(name), next(shelf for shelf, names in self.stock.items() if name in names)
        sizes = (a(self.place("item", name, self.product, name, query=f"?size={size}"), size) for size in "SML")
        body = (
            f'<p>{a(self.shelf_url(shelf), shelf)}</p><div class="product"><div class="gallery"><img src="a.jpg"></div>'
            f'<div class="summary"><h1>{name}</h1><p class="price">€9</p><p>{prose(name)}</p>'
            f"{' '.join(sizes)}</div></div>"
        )
        body += '<table class="specs"><tr><th>Weight<td>2 kg</table>' * rng.randint(0, 1)
        body += f'<section class="reviews"><div><h4>Good</h4><p>{prose(name * 2)}</p></div></section>' * rng.randint(
            0, 2
        )
        return self.frame(name, body + self.cards(rng.sample(self.products(), rng.choice([0, 3]))))

    def story(self, name):
        titles = [phrase(f"{name} {n}", 5) for n in range(5)]
        more = "".join(f"<li>{a(self.place('info', title, self.story, title), title)}" for title in titles)
        byline = (
            f'<p>By <a class="author">{AUTHORS[len(name) % 12]}</a>, <time>2024-03-{len(name) % 19 + 10}</time></p>'
        )
        return self.frame(name, f"<article><h1>{name}</h1>{byline}<p>{prose(name, 250)}</p></article><ul>{more}</ul>")
