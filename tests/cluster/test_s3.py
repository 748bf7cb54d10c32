import io
import itertools
import random

import pytest

import salticid
from salticid.store import object_store
from salticid.store.object_store import open_store
from tests.cluster.s3 import refusal
from tests.conftest import run
from tests.server import RAW, Reply


def read(store, name):
    store.read(name, out := io.BytesIO())
    return out.getvalue()


def test_a_file_that_is_too_large_for_one_request_is_written_and_moved_in_parts(s3, monkeypatch):
    """S3's 5 GB, scaled down to the least part that it takes."""
    assert max(object_store._COPY_PART, object_store._UPLOAD_PART) < 5e9
    s3.longest_copy, data = 6 << 20, random.Random(0).randbytes(11 << 20)
    store = open_store("s3://crawls/web")
    monkeypatch.setattr(object_store, "_UPLOAD_PART", 5 << 20)
    store.write("draft", io.BytesIO(data + b"not committed"), len(data))
    with pytest.raises(salticid.Error, match="InvalidRequest"):
        store.put_in_place("draft", "file")
    monkeypatch.setattr(object_store, "_COPY_PART", 5 << 20)
    store.put_in_place("draft", "file")
    assert read(store, "file") == data and max(len(entry.body) for entry in s3.log) <= 5 << 20


@pytest.mark.parametrize(
    ("variables", "region"),
    [
        ({}, "eu-north-1"),
        ({"AWS_PROFILE": "south"}, "af-south-1"),
        ({"AWS_DEFAULT_REGION": "sa-east-1"}, "sa-east-1"),
        ({"AWS_DEFAULT_REGION": "sa-east-1", "AWS_REGION": "ap-east-1"}, "ap-east-1"),
    ],
)
def test_the_region_comes_from_the_variables_or_else_the_config_file(s3, monkeypatch, tmp_path, variables, region):
    (tmp_path / "aws-config").write_text("[default]\nregion = eu-north-1\n[profile south]\nregion = af-south-1\n")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    open_store("s3://crawls").files()
    assert f"/{region}/s3/aws4_request" in s3.log[0].headers["Authorization"]


def test_with_no_keys_a_public_bucket_is_read(s3, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    s3.objects |= {"web/a": b"text", "web/folder/": b"", "web-2/b": b""}
    store = open_store("s3://crawls/web/")
    assert list(store.files()) == ["a"] and read(store, "a") == b"text" and not s3.log[0].headers["Authorization"]


def test_a_run_outlasts_each_kind_of_outage_and_says_so_once_for_each(s3):
    cut_short = Reply("wrong", headers={"Content-Length": 99, "Connection": "close"})
    failures = [refusal("SlowDown", 503), RAW, refusal("InternalError", 500)]

    def interfere(request):
        failure = next(turns)
        request.close_connection = bool(failure)
        return cut_short if failure is RAW and request.path.endswith("/file") and request.command == "GET" else failure

    store, notices, turns = open_store("s3://crawls/web"), [], itertools.cycle([*failures, None, None])
    s3.interfere = interfere
    with store.outlasting_outages(notices.append, is_urgent=lambda: False):
        (source := io.BytesIO(b"old, new")).seek(5)
        store.write("draft", source, 3)
        assert len(notices) == 1 and "s3://crawls/web is failing" in notices[0]
        store.put_in_place("draft", "file")
        store.remove(["draft"])
        assert [read(store, "file") for _ in range(3)] == [b"new"] * 3 and list(store.files()) == ["file"]


@pytest.mark.parametrize(
    ("reply", "is_urgent", "longest", "advice"),
    [
        (refusal("AccessDenied", 403), False, 600, "AccessDenied.*Check the bucket"),
        (refusal("SlowDown", 503), True, 600, "SlowDown.*Try again"),
        (refusal("SlowDown", 503), False, 0, "SlowDown.*Try again"),
    ],
    ids=["refused", "interrupted", "down for too long"],
)
def test_what_is_not_waited_for(s3, monkeypatch, reply, is_urgent, longest, advice):
    monkeypatch.setattr(object_store, "_LONGEST_OUTAGE", longest)
    store, s3.interfere = open_store("s3://crawls/web"), lambda request: reply
    with store.outlasting_outages(print, lambda: is_urgent), pytest.raises(salticid.Error, match=advice):
        store.files()
    assert len(s3.log) == 1


def test_a_bad_bucket_or_profile_is_named(s3, monkeypatch):
    assert "NoSuchBucket" in run("status", "s3://other/web").stderr
    monkeypatch.setenv("AWS_PROFILE", "absent")
    with pytest.raises(salticid.Error, match=r"profile \(absent\)"):
        salticid.open("s3://crawls/web")
