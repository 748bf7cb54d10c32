"""The real readers of a WACZ, which `make readers` installs apart from the project: pywb, wabac.js and `wacz`."""

import base64
import http.client
import json
import os
import socket
import subprocess
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from benchmarks.chromium import chromiums
from tests.server import Reply, Site
from tests.shared import do_without
from tests.waiting import PATIENCE, until

HOME = Path(os.environ.get("SALTICID_READERS") or Path(__file__).resolve().parents[2] / ".venv/readers")

_LOAD = """async () => {
    await navigator.serviceWorker.register("/sw.js");
    if (!navigator.serviceWorker.controller)
        await new Promise(resolve => navigator.serviceWorker.addEventListener("controllerchange", resolve));
    await new Promise((resolve, reject) => {
        navigator.serviceWorker.onmessage = ({data}) =>
            data.error ? reject(data.error) : data.msg_type == "collAdded" && resolve();
        const file = {sourceUrl: location.origin + "/c.wacz"};
        navigator.serviceWorker.controller.postMessage({msg_type: "addColl", name: "c", file});
    });
}"""
_FETCH = """async ([address, method, type, body]) => {
    const sent = method == "GET" ? {} : {method, headers: {"Content-Type": type}, body: new Uint8Array(body)};
    const response = await fetch(address, sent);
    const reader = new FileReader();
    reader.readAsDataURL(new Blob([await response.arrayBuffer()]));
    await new Promise(resolve => reader.onload = resolve);
    return [response.status, reader.result.split(",")[1] ?? ""];
}"""


def installed(name):
    if not (HOME / name).exists():
        do_without(f"needs {name}: run `make readers`")
    return HOME / name


def python(script, given):
    """Run a script beside the readers, with JSON in and out."""
    command = [installed("bin/python"), "-c", script]
    return json.loads(
        subprocess.run(command, input=json.dumps(given), text=True, stdout=subprocess.PIPE, check=True).stdout
    )


def validate(package):
    return subprocess.run([installed("bin/wacz"), "validate", "-f", package], text=True, capture_output=True)


class Pywb:
    def __init__(self, port):
        self.port = port

    def ask(self, url, time="2100", method="GET", content_type="", body=b"", collection="c"):
        """The status and the body, as they were archived."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            headers = {"Content-Type": content_type} if content_type else {}
            connection.request(method, f"/{collection}/{time}id_/{url}", body or None, headers)
            response = connection.getresponse()
            return response.status, response.read()


@contextmanager
def pywb(folder, *packages, options=()):
    """Serves packages as the collection `c`, from a new folder."""
    folder.mkdir()
    (folder / "config.yaml").write_text("framed_replay: false\n")
    for arguments in (["init", "c"], *(["add", "--unpack-wacz", "c", package] for package in packages)):
        subprocess.run([installed("bin/wb-manager"), *arguments], cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [installed("bin/wayback"), "-b", "127.0.0.1", "-p", str(port), *options]
    with (folder / "log").open("w") as log, subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server:

        def is_up():
            assert server.poll() is None, (folder / "log").read_text()
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return True

        try:
            until(is_up)
            yield Pywb(port)
        finally:
            server.kill()


class Wabac:
    def __init__(self, tab):
        self.tab = tab

    def ask(self, url, time="2100", method="GET", content_type="", body=b""):
        status, found = self.tab.evaluate(_FETCH, [f"/w/c/{time}id_/{url}", method, content_type, list(body)])
        return status, base64.b64decode(found)

    def api(self, path):
        return base64.b64decode(self.tab.evaluate(_FETCH, [f"/w/api/c/c{path}", "GET", "", []])[1]).decode()


@contextmanager
def wabac(package):
    """ReplayWeb.page's service worker, in Chromium."""
    data = package.read_bytes()

    def ranges(request):
        if not (wanted := request.headers["Range"]):
            return Reply(data, content_type="application/zip")
        first, last = wanted.removeprefix("bytes=").split("-")
        first, last = (int(first), int(last or len(data))) if first else (max(0, len(data) - int(last)), len(data))
        last = min(last, len(data) - 1)
        return Reply(
            data[first : last + 1], 206, {"Content-Range": f"bytes {first}-{last}/{len(data)}"}, "application/zip"
        )

    worker = Reply(installed("package/dist/sw.js").read_bytes(), content_type="text/javascript")
    site = Site({"/": "<title>Reader</title>", "/sw.js": worker, "/c.wacz": ranges})
    try:
        with chromiums() as (chromium,):
            tab = chromium.new_page()
            tab.goto(site.url)
            tab.evaluate(_LOAD)
            yield Wabac(tab)
    finally:
        site.stop()
