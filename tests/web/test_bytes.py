"""From the bytes on the wire to text: content codings, then character encodings."""

import gzip
import re
import sys
import zlib

import brotli
import pytest
from frostwork import encoding as whatwg
from hypothesis import given
from hypothesis import strategies as st

from salticid.errors import FetchError
from salticid.web import encoding
from salticid.web.compression import decompress, is_cut
from tests.shared import shared

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CODERS = [
    ("gzip", gzip.compress),
    ("x-gzip", lambda data: gzip.compress(data[:5]) + gzip.compress(data[5:])),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=1)),
    ("zstd", zstd.compress),
    ("identity", bytes),
]


@given(st.binary(max_size=300), st.integers(1, 2000), st.lists(st.sampled_from(CODERS), min_size=1, max_size=3))
def test_any_stack_of_codings_is_undone(piece, times, coders):
    body = plain = piece * times
    for _, compress in coders:
        body = compress(body)
    assert decompress(body, ", ".join(name for name, _ in coders), 1 << 21) == plain


@pytest.mark.parametrize(("name", "compress"), CODERS[:-1])
def test_a_bomb_is_refused(name, compress):
    with pytest.raises(FetchError, match="once decompressed"):
        decompress(compress(bytes(20 << 20)), name, 1 << 20)


@pytest.mark.parametrize(("name", "compress"), CODERS[:-1])
def test_a_stream_that_is_cut_anywhere_is_known_to_be(name, compress):
    whole = compress(b"".join(b"%d " % n for n in range(400)))
    ends = [end for end in range(1, len(whole) + 1) if not is_cut(whole[:end], name, 1 << 20)]
    assert ends[2 * (name == "x-gzip") :] == [len(whole)]  # That one has two streams, and the first is whole.
    for sound in (b"", whole + b"\n", whole + b"<!-- cached -->", compress(bytes(1 << 18)), b"<html>plain after all"):
        assert not is_cut(sound, name, 1 << 20)


def test_damaged_streams():
    plain = b"".join(b"%d " % n for n in range(20000))
    start = decompress(gzip.compress(plain)[:20000], "gzip", 1 << 20)
    assert len(start) > 20000 and plain.startswith(start)
    assert decompress(gzip.compress(plain) + b"trailing junk", "gzip", 1 << 20) == plain
    assert decompress(b"<html>plain after all", "gzip", 100) == b"<html>plain after all"
    with pytest.raises(FetchError, match="not valid gzip"):
        decompress(b"\x01\x02\x03\x04", "gzip", 100)


def test_the_html5lib_cases():
    data = b"".join(file.read_bytes() for file in sorted(shared("data/encoding-html5lib").glob("*.dat")))
    cases = re.findall(rb"#data\r?\n(.*?)\r?\n#encoding\r?\n(\S+)", data, re.DOTALL)
    assert len(cases) == 82
    # The cases expect windows-1252 where nothing is declared, which is the guess for this text.
    western = b" caf\xe9 cr\xe8me "
    wrong = [
        body
        for body, label in cases
        if encoding.sniff(body + western, url="http://x.fr/") != whatwg.resolve_label(label.decode()).lower()
    ]
    # The library passes over a `<meta>` in a script or a style, and differs on some malformed ones.
    assert len(wrong) <= 7, wrong


@pytest.mark.parametrize("end", [b"<meta", b"<META", b"<meta charset=", "ż".encode()[:1]])
def test_a_page_that_is_cut_off_keeps_its_encoding(end):
    assert encoding.sniff("<p>Zażółć".encode() + end) == "utf-8"


def test_plain_text_declares_nothing():
    assert encoding.sniff('<meta charset="koi8-r"> Привет'.encode(), "text/plain", markup=False) == "utf-8"


@pytest.mark.parametrize(
    ("text", "codec", "content_type"),
    [
        ('<meta charset="iso-8859-1">mööse €', "cp1252", "text/html"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=gb2312">朱镕基', "gbk", "text/html"),
        ('<meta charset="koi8-r">Привет', "cp1251", 'text/html; charset="Windows-1251"'),
        ('<meta charset="koi8-r">Привет', "koi8-r", "text/html; charset=nonsense"),
        ("Привет", "utf-8-sig", "text/html; charset=koi8-r"),
        ("Привет", "utf-16", "text/html"),
        ('<?xml version="1.0" encoding="Shift_JIS"?>①日本', "cp932", "text/html"),
        ("<p>Zażółć gęślą jaźń", "utf-8", "text/html"),
        ("<p>Съешь же ещё этих мягких французских булок, да выпей чаю", "cp1251", "text/html"),
        ("<p>これは日本語で書かれた文章です。文字コードは宣言されていません。", "cp932", "text/html"),
        ("<p>Un café, s'il vous plaît, et une crème brûlée", "cp1252", ""),
        ("\x81", "latin-1", "text/html; charset=latin1"),
    ],
)
def test_text_is_exact(text, codec, content_type):
    body = text.encode(codec)
    assert encoding.decode(body, encoding.sniff(body, content_type)) == text


LABELS = "utf-8 utf-16 utf-16be latin1 sjis gbk big5 iso-2022-jp iso-2022-kr x-user-defined utf-7 base64 é".split()


@given(st.binary(max_size=60), st.sampled_from(LABELS), st.booleans())
def test_any_bytes_under_any_label_give_text(body, label, in_header):
    declaration = b"" if in_header else f"<meta charset='{label}'>".encode()
    name = encoding.sniff(declaration + body, f"text/html; charset={label}" * in_header)
    text = encoding.decode(declaration + body, name)
    assert text.encode().decode() == text and "a".encode(encoding.codec_of(name))
