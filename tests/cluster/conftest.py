import os

import pytest

from salticid.store import object_store, replica
from tests.cluster.s3 import FakeS3


@pytest.fixture
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "salticid"


@pytest.fixture
def s3(monkeypatch, tmp_path, cache):
    """The bucket `crawls`. None of the user's AWS settings apply, and no other server is asked for keys."""
    server = FakeS3()
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "ENDPOINT_URL": server.origin,
        "ACCESS_KEY_ID": "crawler",
        "SECRET_ACCESS_KEY": "secret",
        "EC2_METADATA_DISABLED": "true",
        "CONFIG_FILE": tmp_path / "aws-config",
        "SHARED_CREDENTIALS_FILE": tmp_path / "aws-credentials",
        "MAX_ATTEMPTS": 1,
    }.items():
        monkeypatch.setenv(f"AWS_{name}", str(value))
    monkeypatch.setattr(object_store, "_RETRY_EVERY", 0)
    yield server
    replica._store.cache_clear()
    server.stop()
