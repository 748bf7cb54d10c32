"""Seed lists and cookie files, as people save them."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from salticid import UsageError
from salticid.inputs import access, seeds, text_files
from salticid.model import units

A, B = "https://a.example/caf%C3%A9", "https://b.example/x?y=1,2"
TYPED = "https://a.example/café"


def read(text, encoding="utf-8", name="seeds.txt"):
    return [seed.url for seed in seeds.from_file(io.BytesIO(text.encode(encoding)), name)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        f"{TYPED}\n{B}\n",
        f"{TYPED}\r{B}",
        f"# Mine\r\n\r\n  {TYPED}  # the first\r\n\r\n\xa0{B}\t\r\n",
        f'"{TYPED}"\n“{B}”\n',
        f"- <{TYPED}>\n2. {B}\n",
        f"URL\n{TYPED}\n{B}\n",
        f'My sites, 2026\n\nname,url,notes\nfirst.example,{TYPED},"a, b"\n,,\nSecond,"{B}",\n',
        f'```\nurl,notes\n{TYPED},"two\nlines"\n"{B}",\n```',
        f"sep=;\nid;address\n1;{TYPED}\n2;{B}\n",
        f"{TYPED}\tFirst\n{B}\tSecond\n",
        f"{TYPED};the first\n{B};the second\n",
        "a.example/café the first\nb.example/x?y=1,2\n",
    ],
)
def test_seed_lists(text, encoding):
    assert read(text, encoding) == [A, B]


@pytest.mark.parametrize("word", ["à-propos", "naïve", "così", "£5", "niño"])
def test_one_accent_is_enough_for_windows_1252(word):
    assert read(f"https://a.example/{word}", "cp1252") == read(f"https://a.example/{word}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("block", range(100, 130, 3))
def test_a_long_list_is_streamed_and_may_have_its_first_accent_late(monkeypatch, encoding, block):
    monkeypatch.setattr(text_files, "_BLOCK", block)
    stream = io.BytesIO((f"{A}\r\n" * 100 + f"{TYPED}\r\n" * 20).encode(encoding))
    found = seeds.from_file(stream, "seeds.txt")
    assert next(found).url == A and stream.tell() < len(stream.getvalue()) * 0.6
    assert [seed.url for seed in found] == [A] * 119


def test_columns_with_no_header_need_a_csv_file_or_get_a_question():
    text = "https://a.example/,first\nhttps://b.example/,second\n"
    assert read(text, name="seeds.csv") == ["https://a.example/", "https://b.example/"]
    with pytest.raises(UsageError, match="line 1: is ',' part of the address"):
        read(text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"{A}\n\nnot an address\n", "line 3"),
        (f"htp://a.example\n{A}", "line 1"),
        (f"{A}\nftp://me:secret@a.example/", "line 2"),
        (f'{A},"open\n{A}', "line 1: a quotation"),
        ("just words\n", "line 1"),
        ("# nothing\n", "holds no seeds"),
        ("PK\x03\x04", "spreadsheet"),
        ("a" * 2_000_000, "line 1"),
    ],
)
def test_a_bad_seed_list_is_named(text, said):
    with pytest.raises(UsageError, match=said) as error:
        read(text)
    assert "secret" not in str(error.value)


@given(
    st.lists(st.sampled_from([A, "a.example", *'\n\r\t ,;|"#\0<é', "url", "http://", "@"])),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_any_seed_list_is_read_or_refused(pieces, encoding):
    try:
        assert all(url.startswith("http") for url in read("".join(pieces), encoding))
    except UsageError as error:
        assert "seeds.txt" in str(error)


ROWS = [
    [".a.example", "TRUE", "/", "TRUE", "4102444800", "id", "a=b"],
    ["a.example", "FALSE", "/x", "FALSE", "0", "empty", ""],
]


def cookies(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return [cookie[:6] for cookie in access.gather(None, None, path, None).cookies if cookie.is_live(2)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "# Netscape HTTP Cookie File\r\n\r\n#HttpOnly_" + "\r\n".join(map("\t".join, ROWS)),
        "\n".join(map("   ".join, ROWS)) + "\na.example\tFALSE\t/\tFALSE\t1\texpired\tx",
        "domain,flag,path,secure,expiry,name,value,notes\n" + "".join(",".join([*row, "mine\n"]) for row in ROWS),
        "\n".join("\t".join(f'"{cell}"' for cell in row) for row in ROWS),
    ],
)
def test_cookie_files(tmp_path, text, encoding):
    assert cookies(tmp_path / "c.txt", text, encoding) == [
        ("a.example", True, "/", True, "id", "a=b"),
        ("a.example", False, "/x", False, "empty", ""),
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("\t".join(ROWS[0]) + "\nid=secret", "line 2"),
        ('[{"name": "id", "value": "secret"}]', "Netscape"),
        ("a.example\tFALSE\t/\tFALSE\t1\tid\tsecret", "expired"),
    ],
)
def test_a_bad_cookie_file_is_named_without_its_secrets(tmp_path, text, said):
    with pytest.raises(UsageError, match=said) as error:
        cookies(tmp_path / "c.txt", text)
    assert "secret" not in str(error.value).replace(str(tmp_path), "")


@given(st.lists(st.sampled_from([*ROWS[0], *'\t\t\t\n," -', "FALSE"])))
def test_any_cookie_file_is_read_or_refused(tmp_path, pieces):
    try:
        assert all(name or value for *_, name, value in cookies(tmp_path / "c.txt", "".join(pieces)))
    except UsageError as error:
        assert "c.txt" in str(error)


def test_units():
    assert [units.duration(text) for text in ("0.5", "1h30m", "10 min", "250ms")] == [0.5, 5400, 600, 0.25]
    assert [units.size(text) for text in ("5000", "1.5MB", "2KiB", "1m/s")] == [5000, 1_500_000, 2048, 1_000_000]
    assert units.count("10,000") == 10_000
    ends = [units.iso(units.end_of(text))[:19] for text in ("2024", "2024-02", "2024-12-31", "2024-03-01T02:00+02:00")]
    assert ends == ["2024-12-31T23:59:59", "2024-02-29T23:59:59", "2024-12-31T23:59:59", "2024-03-01T00:00:00"]
    assert round((units.end_of("1min") - units.end_of("2mo")) / 86400) == 61
    with pytest.raises(ValueError, match="could be either"):
        units.end_of("1m")


@given(
    st.sampled_from([units.count, units.duration, units.size, units.end_of]),
    st.text("0123456789.-,:emkdT inf", max_size=12),
)
def test_any_value_is_a_number_or_says_what_was_expected(parse, text):
    try:
        assert abs(parse(text)) < float("inf")
    except ValueError as error:
        assert str(error).startswith("expected")
