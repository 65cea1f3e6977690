"""Models as MPS and LP files, for any other solver."""

from pathlib import Path

import pyomo.environ as pyo

from ..instances.errors import blaming, known
from ..instances.storage import atomic_path


def check_model_file(path: str | Path) -> None:
    """The suffix must name a format."""
    with blaming(path):
        known(Path(path).suffix, (".mps", ".lp"), "file type")


def export_model(model: pyo.ConcreteModel, path: str | Path) -> None:
    """Write atomically, with the model's own names: `x(0_2_1)` is x[0,2,1]."""
    check_model_file(path)
    with atomic_path(path) as draft:
        model.write(str(draft), io_options={"symbolic_solver_labels": True})
