"""Starts Chromium, and speaks the DevTools protocol with it over a pipe, which no other user can connect to."""

import asyncio
import itertools
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

Message = dict[str, Any]

_CLOSING = 5.0  # Seconds.
# Chromium wants the pipes as 3 and 4. It ends when they close, so the shell clears up even if we are killed.
_SHELL = '"$@" 3<&0 4>&1 </dev/null >&2; rm -rf "$0"'


class DevToolsError(Exception):
    """A command has failed, or its browser or tab is gone."""


class Session:
    """The commands and events of the browser itself, or of one tab."""

    def __init__(self, connection: "Connection", name: str | None) -> None:
        self._connection, self.name = connection, name
        self.listeners: dict[str, Callable[[Message], object]] = {}
        self.replies: dict[int, asyncio.Future[Message]] = {}
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def on(self, event: str, listener: Callable[[Message], object]) -> None:
        self.listeners[event] = listener

    def tell(self, method: str, parameters: Mapping[str, Any] | None = None) -> int:
        """Send a command without waiting for its answer, and give its number."""
        return self._connection.write(self.name, method, parameters or {})

    async def send(self, method: str, parameters: Mapping[str, Any] | None = None) -> Message:
        if self.ended.done():
            raise DevToolsError("it is gone")
        self.replies[number := self.tell(method, parameters)] = reply = asyncio.get_running_loop().create_future()
        try:
            message = await reply
        finally:
            del self.replies[number]
        if "error" in message:
            raise DevToolsError(message["error"]["message"])
        return dict(message["result"])

    def end(self, _: object = None) -> None:
        if not self.ended.done():
            self.ended.set_result(None)
        for reply in self.replies.values():
            if not reply.done():
                reply.set_result({"error": {"message": "it is gone"}})


class Connection:
    def __init__(self, executable: str, flags: Sequence[str]) -> None:
        self._profile = tempfile.TemporaryDirectory(prefix="salticid-browser-", ignore_cleanup_errors=True)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._numbers = itertools.count(1)
        self.browser = Session(self, None)
        self._sessions: dict[str | None, Session] = {None: self.browser}
        self.browser.on("Target.detachedFromTarget", self._detached)
        (commands, write_end), (read_end, answers) = os.pipe(), os.pipe()
        self._out = os.fdopen(write_end, "wb")
        threading.Thread(target=self._read, args=(read_end, asyncio.get_running_loop()), daemon=True).start()
        try:
            command = [executable, *flags, f"--user-data-dir={self._profile.name}", "--remote-debugging-pipe"]
            self._process = _spawn(command, commands, answers, self._log.fileno(), Path(self._profile.name))
        finally:
            os.close(commands)
            os.close(answers)

    async def attach(self, target: str) -> Session:
        name = (await self.browser.send("Target.attachToTarget", {"targetId": target, "flatten": True}))["sessionId"]
        self._sessions[name] = session = Session(self, name)
        session.on("Inspector.targetCrashed", session.end)
        return session

    def write(self, session: str | None, method: str, parameters: Mapping[str, Any]) -> int:
        """It does not block for long, since Chromium has a thread that only reads."""
        message = {"id": (number := next(self._numbers)), "method": method, "params": parameters}
        with suppress(OSError, ValueError):  # The browser is gone, as the reader is about to find.
            self._out.write(orjson.dumps(message | {"sessionId": session} if session else message) + b"\0")
            self._out.flush()
        return number

    def complaints(self) -> str:
        """The start of what the browser has printed."""
        self._log.seek(0)
        return self._log.read(10_000).decode(errors="replace").strip()

    async def close(self) -> None:
        self.browser.tell("Browser.close")
        with suppress(OSError):
            self._out.close()
        await asyncio.wait([self.browser.ended], timeout=_CLOSING)
        with suppress(OSError):
            self._process.kill() if sys.platform == "win32" else os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._log.close()
        self._profile.cleanup()

    def _read(self, pipe: int, loop: asyncio.AbstractEventLoop) -> None:
        """On a thread of its own. Each message ends with NUL."""
        waiting = bytearray()
        with suppress(RuntimeError), os.fdopen(pipe, "rb", buffering=0) as answers:  # If the loop has closed.
            while chunk := answers.read(1 << 18):
                waiting += chunk
                if b"\0" in chunk:
                    *whole, waiting = waiting.split(b"\0")
                    loop.call_soon_threadsafe(self._receive, whole)
            loop.call_soon_threadsafe(self._end)

    def _receive(self, messages: list[bytearray]) -> None:
        for message in map(_parse, messages):
            if not (session := self._sessions.get(message.get("sessionId"))):
                continue
            if listener := session.listeners.get(message.get("method", "")):
                listener(message["params"])
            elif (reply := session.replies.get(message.get("id", 0))) and not reply.done():
                reply.set_result(message)

    def _detached(self, event: Message) -> None:
        if session := self._sessions.pop(event["sessionId"], None):
            session.end()

    def _end(self) -> None:
        for session in self._sessions.values():
            session.end()


def _parse(data: bytearray) -> Any:
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:  # A page's text may hold half a surrogate pair.
        text = json.dumps(json.loads(data.decode(errors="replace")), ensure_ascii=False)
        return orjson.loads(text.encode(errors="replace"))


def _spawn(command: list[str], commands: int, answers: int, log: int, profile: Path) -> "subprocess.Popen[bytes]":
    """In a group of its own, so that Ctrl-C reaches only the crawler."""
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(end) for end in (commands, answers)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        return subprocess.Popen(
            [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
            stderr=log,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
        )
    shell = ["/bin/sh", "-c", _SHELL, str(profile), *command]
    return subprocess.Popen(shell, stdin=commands, stdout=answers, stderr=log, start_new_session=True)
