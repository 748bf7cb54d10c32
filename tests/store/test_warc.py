import gzip
import io

import fastwarc
import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

from salticid.model.capture import Capture
from salticid.store import warc
from tests.server import RAW, html, tree

values = st.binary(max_size=20).map(lambda value: bytes(byte for byte in value if byte > 32))
headers = st.lists(st.tuples(st.from_regex(rb"X-[A-Za-z]{1,8}", fullmatch=True), values), max_size=4)


@given(st.integers(200, 599), headers, st.binary(max_size=300) | st.just(b"\r\n\r\nWARC/1.1\r\n"), st.integers(1, 50))
def test_a_capture_reads_back_by_our_reader_and_by_warcio(status, headers, body, step):
    capture = Capture(
        "http://a.example/%20?q", 1.5, status, b"HTTP/1.1 %d X" % status, headers, body, b"GET / HTTP/1.1\r\n\r\n"
    )
    _, response, request, *_ = warc.pack(capture)
    data = response + request
    (_, first), (offset, _) = warc.members(data[start : start + step] for start in range(0, len(data), step))
    back = warc.capture_of(first, 1.5)
    assert (back.url, back.status, back.headers, back.body, offset) == (
        capture.url,
        status,
        headers,
        body,
        len(response),
    )
    assert next(iter(ArchiveIterator(io.BytesIO(data), check_digests="raise"))).raw_stream.read() == body
    with pytest.raises(warc.Damaged):
        list(warc.members([data[:-step]]))


@pytest.fixture
def files(serve, crawl, out):
    """Several WARC files, with one page that was sent gzipped and in chunks."""
    packed = gzip.compress(html("Packed").encode())

    def chunked(request):
        request.wfile.write(
            b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
        )
        request.wfile.write(b"".join(b"%x\r\n%b\r\n" % (len(piece), piece) for piece in (packed[:9], packed[9:], b"")))
        return RAW

    crawl(serve({"/p/29": chunked}, tree(30)).url, warc_size="10kB")
    return sorted(out.glob("shards/*/*.warc.gz"))


def test_warcio_reads_every_file(files):
    bodies = {}
    assert len(files) > 2
    for file in files:
        with file.open("rb") as stream:
            records = [
                (record, record.content_stream().read()) for record in ArchiveIterator(stream, check_digests="raise")
            ]
        assert {record.rec_headers.protocol for record, _ in records} == {"WARC/1.1"}
        assert records[0][0].rec_headers["WARC-Filename"] == file.name
        for (response, body), (request, _) in zip(records[1::2], records[2::2], strict=True):
            assert request.rec_headers["WARC-Concurrent-To"] == response.rec_headers["WARC-Record-ID"]
            assert request.http_headers["User-Agent"] and response.rec_headers["WARC-IP-Address"] == "127.0.0.1"
            assert "Transfer-Encoding" not in response.http_headers
            bodies[response.rec_headers["WARC-Target-URI"].rpartition("/")[2]] = body
    assert len(bodies) == 34 and bodies["29"] == html("Packed").encode()


@pytest.mark.parametrize("check", ["verify_block_digest", "verify_payload_digest"])
def test_fastwarc_agrees_with_every_digest(files, check):
    results = []
    for file in files:
        with file.open("rb") as stream:
            records = fastwarc.ArchiveIterator(stream, fastwarc.WarcRecordType.response, parse_http="payload" in check)
            results += [getattr(record, check)() for record in records]
    assert results == [True] * 34
