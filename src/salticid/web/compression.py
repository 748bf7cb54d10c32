"""Decompresses a body by its `Content-Encoding`, with a limit on the size against compression bombs."""

import sys
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from salticid.errors import FetchError

ACCEPTED = "gzip, deflate, br, zstd"
GZIP_MAGIC = b"\x1f\x8b"

_STEP = 64 * 1024
_MOST_CODINGS = 5

Decoder = Callable[[bytes], Iterator[bytes]]  # It raises `EOFError` if the stream has no end.


def decompress(body: bytes, content_encoding: str, limit: int, may_cut: bool = False) -> bytes:
    """Decode `body`. A stream that is cut short gives what came before the cut.

    Past `limit` it is refused, or with `may_cut` gives its start.
    """
    names = [name.strip() for name in content_encoding.lower().split(",")]
    if len(names) > _MOST_CODINGS:
        raise FetchError("bad-compression", f"more than {_MOST_CODINGS} content codings")
    for name in reversed(names):
        # Servers put all sorts of things here, such as `none` or `utf-8`; browsers ignore them too.
        if decoder := _DECODERS.get(name):
            body = _collect(decoder, name, body, limit)
            if len(body) > limit and not may_cut:
                raise FetchError("too-large-decompressed", f"more than {limit:,} bytes once decompressed")
    return body


def is_cut(body: bytes, content_encoding: str, limit: int) -> bool:
    """Whether the outermost coding breaks off before its end. One that is invalid from its start is not cut."""
    decoder, size = _DECODERS.get(content_encoding.rpartition(",")[2].strip().lower()), 0
    try:
        for piece in decoder(body) if decoder and body else ():
            if (size := size + len(piece)) > limit:
                break
    except Exception as error:
        return size > 0 or (isinstance(error, EOFError) and not _is_plain(body))
    return False


def _is_plain(body: bytes) -> bool:
    """Some servers label as compressed what they send plain."""
    return body.lstrip().startswith(b"<")


def _collect(decoder: Decoder, name: str, body: bytes, limit: int) -> bytes:
    pieces, size = [], 0
    try:
        for piece in decoder(body):
            pieces.append(piece)
            size += len(piece)
            if size > limit:
                break
    except Exception as error:  # Each library has an error class of its own.
        if not size and _is_plain(body):
            return body
        if not size and not isinstance(error, EOFError):
            raise FetchError("bad-compression", f"the body is not valid {name}: {error}") from None
    return b"".join(pieces)


def _streams(body: bytes, start_stream: Callable[[], Any]) -> Iterator[bytes]:
    """Decode one stream after another, in steps, so that neither a bomb nor many tiny streams cost much."""
    stream, is_whole = start_stream(), False  # Junk after a whole stream gives nothing, and takes nothing away.
    for offset in range(0, len(body), _STEP // 8):
        data = body[offset : offset + _STEP // 8]
        while True:
            if stream.eof:
                if not data:
                    break
                stream, is_whole = start_stream(), not data.startswith(body[:2])
            try:
                piece = stream.decompress(data, _STEP)
            except Exception:
                if is_whole:
                    return
                raise
            yield piece
            is_whole = stream.eof or (is_whole and not piece)
            data = stream.unused_data if stream.eof else getattr(stream, "unconsumed_tail", b"")
            if not data and len(piece) < _STEP:
                break
    if not is_whole:
        raise EOFError


def _gzip(body: bytes) -> Iterator[bytes]:
    return _streams(body, lambda: zlib.decompressobj(32 + zlib.MAX_WBITS))


def _deflate(body: bytes) -> Iterator[bytes]:
    wrapped = len(body) > 1 and body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
    if wrapped or body.startswith(GZIP_MAGIC):
        return _gzip(body)
    return _streams(body, lambda: zlib.decompressobj(-zlib.MAX_WBITS))


def _zstd(body: bytes) -> Iterator[bytes]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return _streams(body, zstd.ZstdDecompressor)


def _brotli(body: bytes) -> Iterator[bytes]:
    import brotli

    stream = brotli.Decompressor()
    while piece := stream.process(body, output_buffer_limit=_STEP):
        yield piece
        body = b""
        if stream.is_finished():
            break
    if not stream.is_finished():
        raise EOFError


_DECODERS: dict[str, Decoder] = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
