"""A job that takes volunteers, and one that is no browser."""

import http.client
import json
import re
import subprocess
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from tests.conftest import COMMAND
from tests.waiting import PATIENCE


@contextmanager
def job(*arguments, out=subprocess.PIPE):
    """The process, and the address of its page."""
    command = [*COMMAND, "match", "--volunteers", "--json", *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=out, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.terminate()


def request(address, method, path, body=None, headers=()):
    with closing(http.client.HTTPConnection(address, timeout=PATIENCE)) as connection:
        connection.request(method, path, body, dict(headers))
        response = connection.getresponse()
        return response, response.read()


class Client:
    def __init__(self, url):
        self.gateway = urlsplit(request(urlsplit(url).netloc, "GET", "/")[0].headers["Location"]).netloc
        self.token = None
        self.token = self.ask("/join", {})["token"]

    def post(self, path, body):
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.token}"}
        return request(self.gateway, "POST", path, body if isinstance(body, bytes) else json.dumps(body), headers)

    def status(self, path, body):
        return self.post(path, body)[0].status

    def ask(self, path, body):
        return json.loads(self.post(path, body)[1])

    def lease(self):
        while not (reply := self.ask("/work", {}))["texts"]:
            assert not reply["end"]
        return reply

    def say_no_match(self):
        """Until it is sent away. Gives the last reply."""
        reply = self.lease()
        while not reply["end"]:
            reply = self.ask("/work", {"lease": reply["lease"], "answers": [[] for _ in reply["texts"]]})
        return reply
