"""A chart at the widths of a two-column paper: PDF for the paper, SVG for the page."""

import io
import math
import textwrap
import warnings
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..style import new_figure, save_figure
from .parts import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WIDTHS = {"1col": 3.5, "2col": 7.16}  # inches, as IEEE journals set them
_LETTER, _LEGEND_KEY, _LEGEND_LINE = 0.066, 0.5, 0.17  # inches, at 8 points
_NAME_SHARE = 0.6  # of a panel's width, for the names beside its rows
_SETTINGS = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "svg.fonttype": "none",  # the browser sets the text, so a name in any script shows
    "svg.hashsalt": "edgeopt",  # the same chart gives the same bytes
}


def small_type() -> AbstractContextManager:
    """matplotlib's settings for figures in print. Both drawing and saving must happen under them."""
    from matplotlib import rc_context

    return rc_context(_SETTINGS)  # type: ignore[arg-type]


def render(chart: Chart, columns: str, pdf: Path) -> bytes:
    """Draw at one of `WIDTHS`, write the PDF, and return the SVG."""
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    with small_type(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure, svg = draw(chart, columns), io.BytesIO()
        ConstrainedLayoutEngine().execute(figure)  # the slow part, so once for both formats
        figure.set_layout_engine(None)
        save_figure(figure, pdf)
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None}, dpi=150)
    return svg.getvalue()


def draw(chart: Chart, columns: str) -> "Figure":
    across = 1 if columns == "1col" else min(chart.across, len(chart.panels))
    down = math.ceil(len(chart.panels) / across)
    figure = new_figure(WIDTHS[columns], chart.height * down)
    for place, plot in enumerate(chart.panels, start=1):
        plot(figure.add_subplot(down, across, place))
    _fold_labels(figure, letters=int(WIDTHS[columns] / across / _LETTER * 0.8))
    _gather_legends(figure)
    return figure


def _fold_labels(figure: "Figure", letters: int) -> None:
    """Break the texts that would run off a narrow panel."""
    for axes in figure.axes:
        for label in (axes.title, axes.xaxis.label):
            label.set_text(_fold(label.get_text(), letters))
        axes.yaxis.label.set_text(_fold(axes.get_ylabel(), 30))
        names = [label.get_text() for label in axes.get_yticklabels()]
        is_mathematics = any(name.startswith("$") for name in names)  # `plain_label` escapes a user's dollar
        if not is_mathematics and any(len(name) > letters * _NAME_SHARE for name in names):
            axes.set_yticks(axes.get_yticks(), [_shorten(name, int(letters * _NAME_SHARE)) for name in names])


def _gather_legends(figure: "Figure") -> None:
    """One legend under the panels, in as many columns as fit. The figure grows to hold it."""
    width, height = figure.get_size_inches()
    entries: dict[str, Any] = {}
    title = ""
    for axes in figure.axes:
        if legend := axes.get_legend():
            drawn = {label: handle for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)}
            for key, text in zip(legend.legend_handles, legend.get_texts(), strict=True):
                label = _fold(text.get_text(), int((width - _LEGEND_KEY) / _LETTER))
                entries[label] = drawn.get(text.get_text(), key)
            title = legend.get_title().get_text()
            legend.remove()
    if entries:
        longest = max(len(line) for label in entries for line in label.split("\n"))
        fitting = max(1, int(width / (_LEGEND_KEY + _LETTER * longest)))
        rows = math.ceil(len(entries) / fitting)
        figure.legend(
            list(entries.values()),
            list(entries),
            loc="outside lower center",
            ncols=math.ceil(len(entries) / rows),
            title=title or None,
            frameon=False,
            columnspacing=1.2,
        )
        lines = rows + bool(title) + "".join(entries).count("\n")
        figure.set_size_inches(width, height + _LEGEND_LINE * lines)


def _shorten(name: str, letters: int) -> str:
    """Cut the middle, since variants of one method differ at the end."""
    return name if len(name) <= letters else f"{name[: letters // 3]}…{name[letters // 3 + 1 - letters :]}"


def _fold(text: str, letters: int) -> str:
    return "\n".join(textwrap.fill(line, letters) for line in text.split("\n"))
