import fnmatch

from hypothesis import given
from hypothesis import strategies as st

from salticid.engine.throttle import retry_after
from salticid.fetch.lenient_http import LenientHttp
from salticid.model.capture import Capture
from salticid.policies import series
from salticid.policies.filters import Glob
from salticid.web import assets, url_shapes, urls

targets = st.lists(st.sampled_from([*"/?&=-a", "12", "2026", "9" * 30])).map(
    lambda parts: urls.resolve("http://a.example/" + "".join(parts))
)


@given(st.text("ab/*", max_size=7), st.text("ab/", max_size=9))
def test_globs_agree_with_fnmatch(pattern, path):
    assert Glob("/" + pattern).matches("http://a.example/" + path) == fnmatch.fnmatchcase(path, pattern)


@given(st.binary(max_size=40), st.binary(max_size=9), st.integers(1, 30))
def test_mending_passes_on_exactly_the_body_however_it_arrives(body, junk, step):
    class Inner:
        received = b""

        def data_received(self, data):
            self.received += data

    length = b"Content-Length: %d\r\n" % len(body)
    wire = b"HTTP/1.1 200 OK\r\n" + length + b"bad name: x\r\n" + length + b"\r\n" + body + junk
    mending = LenientHttp(inner := Inner())
    for start in range(0, len(wire), step):
        mending.data_received(wire[start : start + step])
    assert inner.received == b"HTTP/1.1 200 OK\r\n" + length + b"\r\n" + body


@given(
    st.lists(st.sampled_from(["Sun,", " 06 ", "Nov", " 1994 ", "08:49:37", " GMT", "-", "9" * 20, "inf", "nan", "1.5"]))
)
def test_any_retry_after_is_a_wait_or_nothing(pieces):
    wait = retry_after(Capture("http://a.example/", 0, headers=[(b"Retry-After", "".join(pieces).encode())]))
    assert wait is None or 0 <= wait < float("inf")


@given(targets, st.sampled_from([-2, -4]))
def test_a_leap_changes_one_number_and_keeps_the_shape(url, position):
    if (far := series.leap(url, position)) and "9" * 18 not in url:
        assert series.step(url, far) == position
        assert url_shapes.sections(far) == url_shapes.sections(url)


@given(st.lists(st.tuples(st.sampled_from(["url({})", "URL( '{}' )", '@import "{}";']), st.text("a/.?=", min_size=1))))
def test_a_style_sheet_gives_back_its_references(references):
    css = " /* url(no) */ ".join(form.format(address) for form, address in references)
    assert [reference for reference, _ in assets.of_css(css)] == [address for _, address in references]
