"""Schedules side by side: where the classifiers and the hub are, over time and on a map."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ...instances.arrays import Ints
from ...instances.instance import Instance
from ...instances.judge import edge_loads
from ...instances.schedule import Schedule
from ..style import plain_label
from .parts import Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_ROWS = 25  # edges in a timeline
_HUB = "#D55E00"
_KM_A_DEGREE = 111.2
_DISC = 45  # square points for one classifier


def placement_charts(instance: Instance, schedules: Mapping[str, Schedule], name: str = "") -> list[Chart]:
    """A timeline of the schedules on one scale, and a map if the edges have coordinates."""
    loads = np.array([edge_loads(schedule.classifiers, instance.n_edges) for schedule in schedules.values()])
    use = loads.sum(axis=(0, 1)) + sum(_hub_slots(instance, schedule) for schedule in schedules.values())
    edges = np.argsort(-use, kind="stable")[: min(MAX_ROWS, np.count_nonzero(use))]
    suffix = f", {name}" if name else ""
    timeline = partial(plot_timeline, instance, edges=edges, most=int(loads.max()))
    charts = [
        Chart(
            f"timeline {name}",
            f"Placements over time{suffix}",
            [partial(timeline, schedule, title=title) for title, schedule in schedules.items()],
            f"The {len(edges)} most used of the {instance.n_edges} edges, the busiest first.",
            height=1.1 + 0.1 * max(len(edges), 6),
        )
    ]
    if instance.coordinates is not None:
        panels = [partial(plot_map, instance, schedule, title=title) for title, schedule in schedules.items()]
        caption = (
            "A disc's area is the mean number of classifiers on the edge; a ring's, the hub's time there."
        )
        charts.append(Chart(f"map {name}", f"Placements on the map{suffix}", panels, caption, height=2.9))
    return charts


def plot_timeline(
    instance: Instance, schedule: Schedule, axes: "Axes", *, edges: Ints, most: int, title: str = ""
) -> None:
    """A row for each of `edges`, darker with more classifiers up to `most`, and a line where the hub is."""
    from matplotlib.ticker import MaxNLocator

    loads = edge_loads(schedule.classifiers, instance.n_edges)[:, edges].T
    extent = (0, instance.n_slots, len(edges) - 0.5, -0.5)
    image = axes.imshow(
        loads, "Blues", vmin=0, vmax=most, aspect="auto", interpolation="nearest", extent=extent
    )
    axes.figure.colorbar(image, ax=axes, label="Classifiers", ticks=MaxNLocator(integer=True), aspect=30)

    row_of = np.full(instance.n_edges, np.nan)
    row_of[edges] = np.arange(len(edges))
    starts = np.flatnonzero(np.diff(schedule.hub, prepend=-1))
    ends = [*starts[1:], instance.n_slots]
    axes.hlines(row_of[schedule.hub[starts]], starts, ends, color=_HUB, linewidth=2.5, label="hub")

    names = [instance.edge_names[edge] if instance.edge_names else f"edge {edge}" for edge in edges]
    axes.set_yticks(range(len(edges)), list(map(plain_label, names)), fontsize=6.5)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set(title=plain_label(title), xlabel="Slot")
    axes.legend()


def plot_map(instance: Instance, schedule: Schedule, axes: "Axes", *, title: str = "") -> None:
    """The edges where they lie, with the mean number of classifiers and the hub's share of the time."""
    assert instance.coordinates is not None
    centre = instance.coordinates.mean(axis=0)
    north, east = _KM_A_DEGREE * (instance.coordinates - centre).T
    east = east * np.cos(np.radians(centre[0]))
    classifiers = edge_loads(schedule.classifiers, instance.n_edges).mean(axis=0)
    hub = _hub_slots(instance, schedule) / instance.n_slots
    area = _DISC * min(1, 20 / instance.n_classifiers)
    axes.scatter(east, north, area * classifiers, "#0072B2", alpha=0.55, linewidths=0, label="classifiers")
    axes.scatter(east, north, 5 * _DISC * hub, "none", edgecolors=_HUB, linewidths=1.3, label="hub")
    axes.scatter(east, north, 3, "0.2", linewidths=0, label="edge")
    axes.set(title=plain_label(title), xlabel="East of the centre (km)", ylabel="North of the centre (km)")
    axes.set_aspect("equal", adjustable="datalim")
    axes.legend()


def _hub_slots(instance: Instance, schedule: Schedule) -> Ints:
    return np.bincount(schedule.hub, minlength=instance.n_edges)
