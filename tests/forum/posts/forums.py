"""Made-up threads, and the means to show one as any made-up engine would."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from babel.dates import format_datetime

from salticid.forum import posts

NOW = datetime(2025, 6, 15, 12, tzinfo=UTC).timestamp()
TITLE = "Why does my sourdough collapse overnight?"
BOARD = "Baking Corner"
AUTHORS = ["marta_k", "Ole Vinter", "quill77", "Zoë", "b.fenwick", "TheMiller", "ivo", "Nadia Rahal"]
WORDS = {
    "en": "the dough was too warm and I think that you should try less water with more flour next time for this loaf",
    "de": "der Teig war zu warm und ich denke dass du mit weniger Wasser aber mehr Mehl nicht noch backen musst",
    "fr": "la pâte était trop chaude et je pense que vous devez cuire avec moins de eau mais plus farine pour le pain",
    "es": "la masa estaba muy caliente y creo que debes probar con menos agua pero más harina para el pan otra vez",
    "ru": "тесто было слишком тёплым и я думаю что надо взять меньше воды но больше муки для этого хлеба не так",
    "pl": "ciasto było zbyt ciepłe i myślę że trzeba dać mniej wody ale więcej mąki do tego chleba nie jest się",
    "ja": "生地が 温かすぎた ので 次は 水を 減らして 粉を 増やすと いいと 思います パンは 一晩で 膨らみました",
    "zh": "面团 太热了 我觉得 你应该 少放 一点水 多放 一些面粉 下次 这个面包 就不会 塌了 的",
}


@dataclass(eq=False)
class Message:
    serial: int
    number: int
    author: str
    at: datetime
    paragraphs: list[str]
    parent: "Message | None" = None
    quotes_parent: bool = False

    @property
    def text(self):
        return "\n\n".join(self.paragraphs)

    @property
    def level(self):
        return self.parent.level + 1 if self.parent else 0


def messages(count, seed=0, language="en"):
    """In an order in which each answers one of those that it could be nested under."""
    rng = random.Random(seed)
    at = datetime(2024, 3, 1, tzinfo=UTC) + timedelta(days=rng.randrange(200))
    serial, thread, path = rng.randrange(40000, 90000), [], []
    for number in range(1, count + 1):
        at += timedelta(minutes=rng.randrange(7, 2000))
        serial += rng.randrange(5, 90)
        lengths = rng.choice([[3], [9], [25], [14, 40], [30, 8, 60]]) if thread else rng.choice([[20], [35, 12]])
        paragraphs = [_sentence(rng, language, length) for length in lengths]
        path = path[: rng.randint(1, len(path))] if path else []
        parent = path[-1] if path else None
        thread.append(Message(serial, number, rng.choice(AUTHORS), at, paragraphs, parent, rng.random() < 0.25))
        path.append(thread[-1])
    return thread


def _sentence(rng, language, length):
    words = rng.choices(WORDS[language].split(), k=length)
    return "".join(words) + "。" if language in ("ja", "zh") else " ".join(words).capitalize() + "."


@dataclass(frozen=True)
class Engine:
    """Each template is a format string. A post's `{replies}` holds those that are nested in it."""

    url: str
    page: str
    post: str
    date: str = "d MMM y, HH:mm"
    language: str = "en"
    opening: str | None = None
    paragraph: str = "<p>{}</p>"
    between: str = ""
    quote: str = "<blockquote><cite>{author} wrote:</cite><p>{text}</p></blockquote>"
    has_parents: bool = False

    def html(self, thread, title=TITLE, pager=""):
        opening = self._post(self.opening, thread[0], thread, title) if self.opening else ""
        rest = thread[bool(self.opening) :]
        if "{replies}" in self.post:
            rest = [message for message in rest if message.parent not in rest]
        shown = "\n".join(self._post(self.post, message, thread, title) for message in rest)
        page = self.page.format(title=title, board=BOARD, opening=opening, posts=shown, pager=pager)
        return f'<!doctype html><html lang="{self.language}">{page}</html>'

    def _post(self, template, message, thread, title):
        body = [self.paragraph.format(paragraph) for paragraph in message.paragraphs]
        if message.parent and message.quotes_parent:
            body.insert(0, self.quote.format(author=message.parent.author, text=message.parent.paragraphs[0]))
        replies = [reply for reply in thread if reply.parent is message and "{replies}" in template]
        member = AUTHORS.index(message.author) + 11
        return template.format(
            id=message.serial,
            number=message.number,
            author=message.author,
            member=member,
            joined=format_datetime(datetime(2000 + member, 5, member, 9, 30), self.date, locale=self.language),
            count=member * 37,
            signature=f"Baking since {1980 + member}. Ask me about oven number {member}, which never lets me down.",
            date=format_datetime(message.at, self.date, locale=self.language),
            iso=message.at.isoformat(),
            epoch=int(message.at.timestamp()),
            subject=f"Re: {title}" if message.parent else title,
            body=self.between.join(body),
            level=message.level,
            indent=20 * message.level,
            parent=message.parent.serial if message.parent else 0,
            replies="".join(self._post(template, reply, thread, title) for reply in replies),
        )


def read(html, url="https://example.org/forum/thread/7", **options):
    return posts.read(html, url, NOW, **options)
