"""One look for every figure: a method keeps its colour and its marker everywhere."""

import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..instances.storage import atomic_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's and Paul Tol's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#332288", "#999933")
SHADES = {"operating": "#404040", "delay": "#909090", "startup": "#D0D0D0"}  # of the parts of a cost
_MARKERS = "osD^vP<>X"
_OTHER_COLOURS = ("#44AA99", "#AA4499", "#117733", "#661100", "#6699CC", "#CC6677", "#555555")
_OTHER_MARKERS = "hpdx+1234"
_REFERENCES = ("optimum", "offline")

# Methods that can share a figure stand in one row, and a method's place in its row picks its look.
_FAMILIES = (
    "forecast paper myopic olsa delay-only oc-only random lookahead best-fixed",
    "stacked paper pa homotl-1 homotl-2 homotl-fixed omtl-mc hetotl ohkt",
    "auto highs cpsat scip",
    "maxacc maxacc-oracle none adaptive",
    "offline-classifiers online-classifiers",
)
_PLACE = {name: place for family in _FAMILIES for place, name in enumerate(family.split())}


def look(method: str) -> dict[str, Any]:
    """The `color` and `marker` of a method, as keyword arguments for matplotlib.

    A variant such as `paper:rho1=1` has its method's colour and a marker of its own.
    """
    if method in _REFERENCES:
        return {"color": "black", "marker": "*"}
    if method in _PLACE:
        return {"color": COLOURS[_PLACE[method]], "marker": _MARKERS[_PLACE[method]]}
    family = re.sub(r":\s*\w+\s*=.*", "", method)
    colour = COLOURS[_PLACE[family]] if family in _PLACE else _pick(_OTHER_COLOURS, family)
    return {"color": colour, "marker": _pick(_OTHER_MARKERS, method)}


def _pick(choices: Sequence[str], name: str) -> str:
    return choices[zlib.crc32(name.encode()) % len(choices)]


def plain_label(text: str) -> str:
    """Users' text as matplotlib shows it literally: no mathematics, and never hidden from a legend."""
    text = re.sub(r"[\x00-\x09\x0b-\x1f\ud800-\udfff]", " ", text)  # an SVG file cannot hold these
    return ("\N{ZERO WIDTH SPACE}" if text.startswith("_") else "") + text.replace("$", r"\$")


def new_figure(width: float = 7.0, height: float = 3.2) -> "Figure":
    """A figure, in inches, that needs no screen and leaves pyplot's state alone."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def save_figure(figure: "Figure", path: str | Path) -> None:
    """Write atomically, in the format that the suffix names. PDFs get no Type 3 fonts."""
    from matplotlib import rc_context

    with atomic_path(path) as draft, rc_context({"pdf.fonttype": 42}):
        figure.savefig(draft, dpi=150)
