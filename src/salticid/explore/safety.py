"""What is not clicked, and what is not sent, unless the user allows it.

The rule for requests is the one that matters: a control that is misjudged still cannot change any data.
"""

import re
from typing import Any
from urllib.parse import parse_qsl, unquote

import orjson

from salticid.model.capture import Request
from salticid.web import urls

_HARM = (
    r"(?:log|sign) ?(?:out|off)|delete|destroy|remove|erase|purge|trash|wipe|discard|revoke|unsubscribe|deactivate"
    r"|(?:close|cancel|terminate) (?:my |your )?(?:account|order|subscription|booking|plan)"
    r"|buy|purchase|pay|check ?out|(?:place|confirm|submit|complete) (?:my |your |the )?(?:order|payment)|order now"
    r"|add to (?:cart|basket|bag)|donate|abmelden|ausloggen|löschen|entfernen|kaufen|bestellen|bezahlen"
    r"|(?:se )?déconne\w+|supprimer|effacer|acheter|commander|payer|cerrar sesión|eliminar|borrar|comprar|pagar"
    r"|sair|excluir|apagar|esci|elimina|acquista|uitloggen|verwijder\w*|kopen|wyloguj|usuń|kup"
    r"|выйти|удалить|купить|оплатить"
)
_HARMFUL = re.compile(
    rf"\b(?:{_HARM})\b|退出|登出|删除|刪除|购买|購買|支付|ログアウト|削除|購入|로그아웃|삭제|구매|결제|🗑"
)
_WRITE = re.compile(
    r"\b(?:create|add|insert|save|update|edit|set|put|send|submit|upload|vote|like|mark|register|subscribe|login"
    r"|track|log|reset|toggle|clear)\b"
)
_SEARCH = re.compile(r"\b(?:m?search|query|queries|find|lookup|suggest|autocomplete)\b")
_READ = re.compile(r"\b(?:filter|get|list|load|loadmore|fetch|browse|more)\b")
_PAGING = frozenset("page offset cursor start skip draw after pagenumber pageindex pageno q query search".split())
_CONTENT = frozenset("name title text body content message comment email password value quantity".split())
_NAMING = ("action", "method", "op", "operation", "cmd", "do", "task", "_method", "operationName")
_DOCUMENT = re.compile(r"\.(?:md|markdown|txt|rst|ya?ml|m?js|css|svg|map|wasm)$")
_GRAPHQL = re.compile(r"\s*(?:#.*\s*)*+(?:\{|(?:query|mutation|subscription|fragment)\b[^{]*\{)")
_GRAPHQL_NOISE = re.compile(r'""".*?"""|"(?:[^"\\]|\\.)*+"|#[^\n]*', re.DOTALL)
_GRAPHQL_WRITE = re.compile(r"(?:^|\})[\s,]*(?:mutation|subscription)\b")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[-_/.+=&?]")
_LONGEST_COMMAND = 6  # Words. A longer label is about deleting, and does not do it.


def _words(name: str) -> str:
    return _WORD_BREAK.sub(" ", name).casefold()


def is_harmful(label: str, hint: str = "") -> bool:
    """Whether a control looks as if it logs out, deletes or buys. `hint` has its id, classes and the like."""
    return len(label.split()) <= _LONGEST_COMMAND and _HARMFUL.search(_words(f"{label} | {hint}")) is not None


def only_reads(request: Request) -> bool:
    if request.is_static or request.method == "OPTIONS":
        return True
    path, _, query = urls.target(request.url).partition("?")
    if request.method not in ("GET", "HEAD", "POST"):
        return False
    calls = [dict(parse_qsl(query)) | call for call in _calls_in(request.body)]
    return all(_reads(request, unquote(path), call) for call in calls)


def _reads(request: Request, path: str, call: dict[str, Any]) -> bool:
    document = call.get("query")
    if isinstance(document, str) and _GRAPHQL.match(document):
        return not _GRAPHQL_WRITE.search(_GRAPHQL_NOISE.sub("", document))
    named = [call[key] for key in _NAMING if isinstance(call.get(key), str)]
    if request.method != "POST":
        # An article may be called "how-to-delete-a-branch", but a command is short.
        commands = [*named, *([] if _DOCUMENT.search(path) else path.split("/"))]
        return request.loading or not any(
            _HARMFUL.match(words) and words.count(" ") < 3 for words in map(_words, commands)
        )
    name = _words(" ".join([*path.split("/")[-2:], *named]))
    if _HARMFUL.search(name) or _WRITE.search(name):
        return False
    keys = {key.casefold().replace("_", "") for key in call}
    if _SEARCH.search(name):
        return True
    # A list is also something to add to, and a comment may say which page it is on.
    return keys.isdisjoint(_CONTENT) and bool(_READ.search(name) or keys & _PAGING)


def _calls_in(body: bytes) -> list[dict[str, Any]]:
    """The named values of a body. A batch has several sets."""
    try:
        value = orjson.loads(body)
    except ValueError:
        text = body.decode(errors="replace")
        return [{"query": text} if _GRAPHQL.match(text) else dict(parse_qsl(text))]
    return [
        call if isinstance(call, dict) else {} for call in (value if isinstance(value, list) and value else [value])
    ]
