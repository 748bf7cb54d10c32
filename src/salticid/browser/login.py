"""Types a user name and a password into a form that a script draws or sends."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import orjson

from salticid.browser.network import Answer
from salticid.browser.tab import Tab
from salticid.model.capture import Request
from salticid.model.page import Page
from salticid.web import login_forms
from salticid.web.cookies import Cookie

# A copy of the document, in which the controls that a style sheet hides say so.
_MARKUP = """(selector) => {
  const copy = document.documentElement.cloneNode(true), copies = copy.querySelectorAll(selector);
  document.querySelectorAll(selector).forEach((one, at) => (copies[at].hidden = !one.checkVisibility()));
  return copy.outerHTML;
}"""
# Frameworks watch the prototype's setter, and the events.
_TYPE = """(selector, at, text) => {
  const field = document.querySelectorAll(selector)[at];
  field.focus();
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, text);
  for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind, { bubbles: true }));
}"""
_SEND = """(selector, button, field) => {
  const controls = document.querySelectorAll(selector);
  if (button !== null) controls[button].click();
  else if (controls[field].form) controls[field].form.requestSubmit();
  else controls[field].dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", keyCode: 13, bubbles: true }));
}"""
_STEPS = 2


class LoginTab:
    def __init__(self, tab: Tab, raw: Page) -> None:
        self._tab, self._raw = tab, raw
        self.has_typed = self.has_typed_password = False
        tab.is_sound = False  # So that no other page is shown where the password has been.

    async def sign_in(self, answer: Answer, user: str, password: str) -> Request | None:
        """Returns the request with which the page then tries to leave, if it does."""
        answered: list[Request] = []

        async def noting(request: Request) -> Page:
            answered.append(request)
            return await answer(request)

        await self._tab.open(self._raw, noting)
        for _ in range(_STEPS):
            tree = (await self.page()).tree
            if self.has_typed_password or not (form := login_forms.find(tree, self._raw.url)):
                break
            self._tab.network.begin_action()
            self.has_typed, self.has_typed_password = True, form.password is not None
            for field, text in ((form.user, user), (form.password, password)):
                if field:
                    await self._run(_TYPE, login_forms.CONTROLS, login_forms.position(tree, field), text)
            await self._tab.settle()
            tree = (await self.page()).tree  # Typing may have redrawn it.
            form = login_forms.find(tree, self._raw.url)
            if form:
                places = (login_forms.position(tree, one) for one in (form.button, form.password or form.user))
                await self._run(_SEND, login_forms.CONTROLS, *places)
            await self._tab.settle()
            if left := [call.request for call in self._tab.network.calls if call.request not in answered]:
                return left[0]
            if departures := self._tab.departures:
                return Request.for_page(departures[0])
        return None

    async def page(self) -> Page:
        """As it is now."""
        markup, raw = await self._run(_MARKUP, login_forms.CONTROLS), self._raw
        headers = [(b"Content-Type", b"text/html; charset=utf-8")]
        body = (markup or "").encode(errors="replace")
        capture = dataclasses.replace(raw.capture, headers=headers, body=body, _by_name=None)
        return Page(dataclasses.replace(raw.visit, hops=0), capture, raw.settings)

    async def cookies(self, known: Iterable[Cookie]) -> list[str]:
        """Those that scripts have set, as values of `Set-Cookie`."""
        pairs = set((await self._run("() => document.cookie") or "").split("; "))
        return [f"{pair}; Path=/" for pair in sorted(pairs - {"", *(cookie.pair for cookie in known)})]

    async def local_storage(self) -> dict[str, str]:
        return dict(await self._run("() => Object.entries(localStorage)") or ())

    async def _run(self, function: str, *arguments: object) -> Any:
        expression = f"({function})(...{orjson.dumps(arguments).decode()})"
        reply = await self._tab._send("Runtime.evaluate", expression=expression, returnByValue=True)
        return reply.get("result", {}).get("value")
