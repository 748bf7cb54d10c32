from salticid.engine.change_detection import has_changed
from salticid.model.capture import Capture
from salticid.model.page import Page
from salticid.model.settings import DEFAULTS
from salticid.model.visit import Visit


def test_a_timing_that_is_wrapped_in_a_forums_footer_is_no_change():
    def thread(seconds):
        body = f"<p>A post<footer>This page was generated in\n{seconds}s by\nthe forum</footer>".encode()
        capture = Capture("http://a.example/", 0, 200, b"HTTP/1.1 200 OK", [(b"Content-Type", b"text/html")], body)
        return Page(Visit(capture.url), capture, DEFAULTS)

    assert not has_changed(thread(0.005), thread(0.007), all_text=True)
