import json
import math
from xml.etree import ElementTree

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from salticid.lab import report
from salticid.search.charts import Chart, Series

HOSTILE = '</title></script><img src=x onerror="alert(1)">\x00&'
numbers = st.lists(st.floats(-1e9, 1e9).map(lambda value: round(value, 6)) | st.just(math.nan), max_size=8)


def test_text_stays_text():
    chart = Chart(HOSTILE, [Series(HOSTILE, [0], [1])], HOSTILE, x_names=[HOSTILE])
    table = report.Table([HOSTILE] * 2, [[HOSTILE] * 2], title=HOSTILE, note=HOSTILE)
    parts = report.heading(HOSTILE), table.html(), report.figure(chart, HOSTILE)
    page = LexborHTMLParser(report.page(HOSTILE, HOSTILE, *parts, report.data("rows", [HOSTILE])))
    assert not page.css("img")
    assert page.css_first("td").text() == HOSTILE.replace("\x00", " ")
    assert [json.loads(script.text()) for script in page.css("script")] == [[HOSTILE]]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(numbers)
def test_every_point_is_drawn_within_the_picture(values):
    y = np.array(values)
    svg = ElementTree.fromstring(Chart("", [Series("one", np.arange(len(y)), y, y - 1, y + 1)]).svg())
    width, height = map(float, svg.get("viewBox").split()[2:])
    line, band = (svg.find(f"{{*}}{tag}") for tag in ("polyline", "polygon"))
    assert len(line.get("points").split()) == np.isfinite(y).sum()
    for point in f"{line.get('points')} {band.get('points') if values else ''}".split():
        across, down = map(float, point.split(","))
        assert 0 <= across <= width and 0 <= down <= height


def test_axes_have_round_numbers():
    svg = ElementTree.fromstring(Chart("", [Series("one", [0, 2300], [0.1, 0.57])], percent=True).svg())
    labels = [text.text for text in svg.findall("{*}text")]
    assert labels == ["0%", "20%", "40%", "60%", "0", "500", "1,000", "1,500", "2,000", "one"]
