"""Finds the form on a page that signs in, and fills it in as a browser would."""

import re
import secrets
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import urlencode

from selectolax.lexbor import LexborNode as Node

from salticid.web import urls
from salticid.web.actions import commands
from salticid.web.tree import Tree

CONTROLS = "input, button, select, textarea"
LOGIN = re.compile(
    r"\b(?:log|sign)[ _-]?(?:in|on)\b|\bauth(?:enticat\w+)?\b|\bsso\b|anmeld|connexion|iniciar[ _-]sesi|accedi|inloggen"
    r"|logowanie|zaloguj|entrar|вход|войти|登录|登入|ログイン|로그인",
    re.IGNORECASE,
)
# Sending one of these forms would change something.
_OTHER_PURPOSE = re.compile(
    r"regist|rejestr|sign.?up|creat|\bjoin|subscri|abonn|newsletter|inscri|reset|forgot|lost|recover|magic|delete"
    r"|change|comment|search|регистр|注册|登録|가입",
    re.IGNORECASE,
)
_USER = re.compile(r"user|login|mail|account|ident|nick|benutzer|usuario|utilisateur", re.IGNORECASE)
_CODE = re.compile(r"one-time-code|(?<![a-z])(?:t?otp|2fa|mfa)|captcha|verification.?code", re.IGNORECASE)
_TOKEN = re.compile(r"token|[cx]srf|nonce", re.IGNORECASE)
_UNSEEN = re.compile(r"display:\s*none|visibility:\s*hidden|(?:left|top):\s*-\d{3}", re.IGNORECASE)
_FAILURE = re.compile(
    r"invalid|incorrect|wrong|fail|denied|\bbad\b|error|falsch|ungültig|fehl|erron|inválid|errat|onjuist|nieprawid|неверн"
    r"|错误|違い|正しくありません|올바르지",
    re.IGNORECASE,
)
_PASSWORD = re.compile(
    r"passw|credent|kennw|passe|contrase|senha|wachtw|hasło|парол|密码|パスワード|비밀번호", re.IGNORECASE
)
_LONGEST_MESSAGE = 120  # Characters.
_TYPED = ("text", "email", "tel", "number")


class Submission(NamedTuple):
    url: str
    method: str
    content_type: str
    body: bytes


class LoginForm:
    """A form, or the controls of a page that are in none. It may ask for only the name, or only the password."""

    def __init__(self, form: Node | None, controls: list[Node]) -> None:
        self._form = form
        self._controls = [control for control in controls if "disabled" not in control.attributes]
        seen = [control for control in self._controls if _is_seen(control)]
        self._passwords = [control for control in seen if _type(control) == "password"]
        self._texts = [one for one in seen if _type(one) in _TYPED and "readonly" not in one.attributes]
        self.password = next(iter(self._passwords), None)
        ahead = seen[: _index(seen, self.password)] if self.password else seen
        # The last of the likeliest, since a company or a domain is asked for first.
        self.user = max(reversed(self._texts), key=lambda one: _likeness(one, ahead), default=None)
        kinds = ("submit", "image", "button")
        buttons = [control for control in controls if _type(control) in kinds and _is_seen(control)]
        self.button = max(buttons, key=_aptness, default=None)

    @property
    def method(self) -> str:
        return "POST" if self._setting("method").lower() == "post" else "GET"

    @property
    def action(self) -> str:
        return self._setting("action")

    @property
    def asks_for_code(self) -> bool:
        """A second factor, or a CAPTCHA."""
        return any(_CODE.search(_about(control)) for control in self._texts)

    @property
    def needs_script(self) -> bool:
        """Whether it looks as if a script sends it, or completes it."""
        hidden = (control for control in self._controls if _type(control) == "hidden")
        lacks_token = any(_TOKEN.search(_get(one, "name")) and not _get(one, "value") for one in hidden)
        is_named = all(_get(control, "name") for control in (self.user, self.password) if control)
        return self.method != "POST" or lacks_token or not is_named or bool(self._setting("onsubmit"))

    @property
    def works_without_script(self) -> bool:
        return bool(self._form and _get(self.password or self.user, "name")) and self.action[:11] != "javascript:"

    def merit(self, url: str) -> int:
        """How much it looks like the way to sign in at `url`. Not at all, unless above 0."""
        label, names = _label(self.button), " ".join(_get(self._form, name) for name in ("id", "name", "class", "role"))
        texts = label, self.action.partition("?")[0], names
        signs = [_says_login(text) - bool(_OTHER_PURPOSE.search(text)) for text in texts]
        words = 4 * signs[0] + 2 * signs[1] + signs[2]
        if len(self._passwords) > 1 or words < 0 or (signs[0] <= 0 and _OTHER_PURPOSE.search(label)):
            return 0
        if self.password:
            purpose = _get(self.password, "autocomplete")
            if words == 0 and (purpose == "new-password" or len(self._texts) > 2):
                return 0
            return 20 + words + 2 * (purpose == "current-password") + (len(self._texts) == 1)
        if len(self._texts) != 1 or self.asks_for_code:
            return 0
        stays = urls.path(urls.resolve(self.action, url) or url).startswith(urls.path(url))
        is_likely = stays and (self.method == "POST" or bool(_USER.search(_about(self.user))))
        return words + 2 * ("username" in _get(self.user, "autocomplete")) + is_likely

    def submission(self, url: str, encoding: str, user: str, password: str) -> Submission:
        """`url` is its action, resolved."""
        encoding = "utf-8" if "utf-8" in self._setting("accept-charset").lower() else encoding
        pairs = [
            (name.encode(encoding, "xmlcharrefreplace"), value.encode(encoding, "xmlcharrefreplace"))
            for name, value in self._values(user, password)
        ]
        if self.method == "GET":
            return Submission(f"{urls.without_route(url).partition('?')[0]}?{urlencode(pairs)}", "GET", "", b"")
        if self._setting("enctype").lower() != "multipart/form-data":
            return Submission(url, "POST", "application/x-www-form-urlencoded", urlencode(pairs).encode())
        mark = secrets.token_hex(16)
        part = b'--%b\r\nContent-Disposition: form-data; name="%b"\r\n\r\n%b\r\n'
        body = b"".join(part % (mark.encode(), *pair) for pair in pairs) + f"--{mark}--\r\n".encode()
        return Submission(url, "POST", f"multipart/form-data; boundary={mark}", body)

    def _values(self, user: str, password: str) -> Iterator[tuple[str, str]]:
        typed = {control.mem_id: text for control, text in ((self.user, user), (self.password, password)) if control}
        for control in self._controls:
            name, kind, value = _get(control, "name"), _type(control), _get(control, "value")
            is_pressed = self.button is not None and control.mem_id == self.button.mem_id
            if not name or kind in ("button", "reset", "file") or (kind in ("submit", "image") and not is_pressed):
                continue
            if kind == "image":
                yield from ((f"{name}.x", "0"), (f"{name}.y", "0"))
            elif kind in ("checkbox", "radio"):
                if "checked" in control.attributes or (kind == "checkbox" and "required" in control.attributes):
                    yield name, value or "on"
            elif kind == "select":
                if option := control.css_first("option[selected]") or control.css_first("option"):
                    yield name, _get(option, "value") if "value" in option.attributes else option.text(strip=True)
            else:
                yield name, typed.get(control.mem_id, control.text() if kind == "textarea" else value)

    def _setting(self, name: str) -> str:
        return (_get(self.button, f"form{name}") or _get(self._form, name)).strip()


def find(tree: Tree, url: str) -> LoginForm | None:
    """The likeliest, of all on the page at `url`."""
    return max((form for form in forms_of(tree) if form.merit(url) > 0), key=lambda form: form.merit(url), default=None)


def forms_of(tree: Tree) -> list[LoginForm]:
    named = {_get(form, "id"): form for form in tree.css("form[id]")}
    groups: dict[int | None, tuple[Node | None, list[Node]]] = {}
    for control in tree.css(CONTROLS):
        form = named.get(_get(control, "form") or "\0") or _enclosing_form(control)
        groups.setdefault(form.mem_id if form else None, (form, []))[1].append(control)
    return [LoginForm(*group) for group in groups.values()]


def position(tree: Tree, control: Node | None) -> int | None:
    """Among the page's `CONTROLS`, by which a browser can find it."""
    return _index(tree.css(CONTROLS), control) if control else None


def tells_of_failure(url: str, texts: Iterable[str]) -> bool:
    """Whether the page that a login leads to seems to say that it has failed."""
    messages = (text for text in texts if len(text) < _LONGEST_MESSAGE and _FAILURE.search(text))
    return bool(_FAILURE.search(urls.target(url))) or any(
        _PASSWORD.search(one) or LOGIN.search(one) for one in messages
    )


def is_own_site(login: str, url: str) -> bool:
    """Whether `url` may be given the password for the form at `login`. Another port may be another owner's."""
    if login.startswith("https:") and not url.startswith("https:"):
        return False
    ports = {urls.host(one).removeprefix(urls.hostname(one)) for one in (login, url)}
    return len(ports) == 1 and urls.listed_site(urls.host(login)) == urls.listed_site(urls.host(url))


def _enclosing_form(control: Node) -> Node | None:
    above = list(_ancestors(control))
    if form := next((node for node in above if node.tag == "form"), None):
        return form
    # A form that opens between the rows of a table is left empty by the parser, and still owns the fields.
    table = next((node for node in above if node.tag == "table" and node.css_first("form:empty")), None)
    return table and table.css_first("form:empty")


def _ancestors(node: Node) -> Iterator[Node]:
    while (parent := node.parent) and parent.is_element_node:
        yield (node := parent)


def _is_seen(control: Node) -> bool:
    """A trap for robots is hidden within its form. A whole form may be hidden until a click."""
    for node in (control, *_ancestors(control)):
        if node.tag == "form":
            break
        if "hidden" in node.attributes or _get(node, "aria-hidden") == "true" or _UNSEEN.search(_get(node, "style")):
            return False
    return _get(control, "tabindex") != "-1" or _type(control) not in _TYPED


def _likeness(control: Node, ahead: list[Node]) -> tuple[bool, ...]:
    is_named = bool(_USER.search(_about(control)))
    return "username" in _get(control, "autocomplete"), is_named, _index(ahead, control) is not None


def _aptness(button: Node) -> tuple[bool, ...]:
    label = _label(button)
    return not _OTHER_PURPOSE.search(label), _type(button) != "button", _says_login(label)


def _says_login(text: str) -> bool:
    return bool(LOGIN.search(f"{text} {' '.join(commands.words(text))}"))


def _index(nodes: list[Node], node: Node) -> int | None:
    return next((index for index, one in enumerate(nodes) if one.mem_id == node.mem_id), None)


def _label(button: Node | None) -> str:
    return (button.text(strip=True) or _get(button, "value") or _get(button, "alt")) if button else ""


def _about(control: Node | None) -> str:
    return " ".join(_get(control, name) for name in ("name", "id", "type", "autocomplete", "placeholder"))


def _type(control: Node) -> str:
    default = {"input": "text", "button": "submit"}.get(control.tag or "")
    return (_get(control, "type").lower() or default) if default else control.tag or ""


def _get(node: Node | None, attribute: str) -> str:
    return (node.attributes.get(attribute) or "") if node else ""
