"""As much of S3 as Salticid uses, with the failures and limits of real servers."""

import itertools
import math
import re
from datetime import UTC, datetime
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.server import Handler, Reply, Site

_LISTED = 20  # In one answer.


class _Handler(Handler):
    do_HEAD = Handler.do_GET


def _xml(name, content="", status=200):
    return Reply(f"<{name}>{content}</{name}>", status, content_type="application/xml")


def refusal(code, status):
    return _xml("Error", f"<Code>{code}</Code><Message>{code}</Message>", status)


class FakeS3(Site):
    def __init__(self):
        super().__init__(otherwise=lambda request: self.interfere(request) or self.answer(request))
        self.RequestHandlerClass = _Handler
        self.objects, self.longest_copy = {}, math.inf
        self.interfere = lambda request: None  # It may give a reply instead.
        self._modified, self._parts, self._clock = {}, {}, itertools.count(10**9)

    def answer(self, request):
        address = urlsplit(request.path)
        (bucket, _, key), query = unquote(address.path)[1:].partition("/"), dict(parse_qsl(address.query, True))
        if bucket != "crawls":
            return refusal("NoSuchBucket", 404)
        if "list-type" in query:
            return self._list(query["prefix"], query.get("continuation-token", ""))
        if "delete" in query:
            for name in re.findall("<Key>(.*?)</Key>", request.body.decode()):
                self.objects.pop(name, None)
            return _xml("DeleteResult")
        if "uploads" in query:
            self._parts[key] = {}
            return _xml("InitiateMultipartUploadResult", "<UploadId>1</UploadId>")
        if request.command == "PUT":
            return self._put(request, key, query.get("partNumber"))
        if request.command == "POST":
            self._store(key, b"".join(part for _, part in sorted(self._parts.pop(key).items())))
            return _xml("CompleteMultipartUploadResult", "<ETag>e</ETag>")
        if (data := self.objects.get(key)) is None:
            return Reply("", 404)
        return Reply(data if request.command == "GET" else "", headers={"Content-Length": len(data), "ETag": "e"})

    def _list(self, prefix, after):
        found = sorted(item for item in self.objects.copy().items() if item[0].startswith(prefix) and item[0] > after)
        listed = "".join(
            f"<Contents><Key>{key}</Key><Size>{len(data)}</Size><LastModified>"
            f"{datetime.fromtimestamp(self._modified.get(key, 0), UTC).isoformat()}</LastModified></Contents>"
            for key, data in found[:_LISTED]
        )
        if len(found) > _LISTED:
            token = found[_LISTED - 1][0]
            listed += f"<IsTruncated>true</IsTruncated><NextContinuationToken>{token}</NextContinuationToken>"
        return _xml("ListBucketResult", listed)

    def _put(self, request, key, part):
        data, reply = request.body, Reply(headers={"ETag": "e"})
        if source := request.headers["x-amz-copy-source"]:
            data, reply = self.objects[unquote(source).removeprefix("crawls/")], _xml("Result", "<ETag>e</ETag>")
            if span := request.headers["x-amz-copy-source-range"]:
                first, last = map(int, re.findall(r"\d+", span))
                data = data[first : last + 1]
            if request.headers["x-amz-copy-source-if-match"]:  # As SeaweedFS does, if the source came in parts.
                return refusal("PreconditionFailed", 412)
            if len(data) > self.longest_copy:
                return refusal("InvalidRequest", 400)
        if part:
            self._parts[key][int(part)] = data
        else:
            self._store(key, data)
        return reply

    def _store(self, key, data):
        self.objects[key], self._modified[key] = data, next(self._clock)
