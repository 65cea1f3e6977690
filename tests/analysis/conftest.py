import pytest

from edgeopt.analysis.report import writing
from edgeopt.analysis.report.charts import draw


@pytest.fixture
def charts_drawn_only(monkeypatch):
    """Run each chart's plot functions once, and skip the slow layout and files."""

    def render(chart, columns, pdf):
        if columns == "2col":
            assert draw(chart, columns).axes[0].has_data()
        return b""

    monkeypatch.setattr(writing, "render", render)
