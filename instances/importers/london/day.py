"""The day of Section VI-A of Zhu et al.: an edge at each of London's busiest Underground stations."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError, check_number
from ...generators import SAMPLES_A_DAY, SLOTS_A_DAY
from ...scenario import Scenario, draw_prices, spread
from ...streams.stream import Stream
from ..imported import Account, Imported
from ..tables import TableSource
from ..tables.folders import TABLE_SUFFIXES, file_in
from ..tables.places import distances_km
from .comed import comed_prices
from .tfl import SLOT_TIMES, locate, read_stations


def import_london(
    counts: TableSource,
    coordinates: TableSource | None = None,
    prices: TableSource | None = None,
    *,
    stations: int | None = 25,
    day: str | None = None,
    direction: str | None = None,
    mode: str | None = None,
    price_date: str | None = None,
    samples: int | None = None,
    stream: Stream | None = None,
    decimal: str | None = None,
    seed: int = 0,
    **options: Any,
) -> Imported:
    """An instance from TfL's counts, station coordinates and ComEd's prices. See docs/data.md.

    `stations=None` takes them all. The instance is made to fit `stream`, if there is one.
    `options` are the fields of `Scenario`; capacities stay fixed unless `capacity_change` says otherwise.
    """
    check_number("seed", seed, whole=True)
    if price_date is not None and prices is None:
        raise InputError("a price date needs a file of prices")
    fitted = {"setting": stream.setting, "classifiers": stream.n_offline} if stream else {}
    scenario = Scenario.of(options, capacity_change=0.0, **fitted)
    if samples is None:
        samples = stream.n_samples if stream else SAMPLES_A_DAY
    counts, coordinates, prices = london_files(counts, coordinates, prices)

    account = Account()
    chosen = read_stations(counts, account, stations, day, direction, mode, decimal)
    places = locate(chosen, coordinates, decimal)
    # Two generators, so that the choice of prices leaves the capacities and start-ups as they are.
    rng, price_rng = np.random.default_rng(seed).spawn(2)
    if prices is None:
        account.say("prices: synthetic, because no file was given")
        slot_prices = draw_prices(price_rng, SLOTS_A_DAY, len(places))
    else:
        slot_prices = comed_prices(prices, len(places), price_rng, account, price_date, decimal)
    account.say(f"drawn with seed {seed}: capacities, start-up costs, each classifier's power use")
    priced = "synthetic" if prices is None else f"ComEd {price_date or ''}".strip()
    instance = scenario.build(
        rng,
        distances_km(places),
        spread(samples, chosen.passengers),
        slot_prices,
        edge_names=chosen.names,
        coordinates=places,
        slot_times=SLOT_TIMES,
        origin=f"London stations: {chosen.selection}; {priced} prices; seed {seed}",
    )
    if stream:
        stream.check_matches(instance)
    return Imported(instance, tuple(account.notes), account.counts)


def london_files(
    counts: TableSource, coordinates: TableSource | None, prices: TableSource | None
) -> tuple[TableSource, TableSource, TableSource | None]:
    """The files that folders stand for. Coordinates are looked for beside the counts."""
    if not isinstance(counts, pd.DataFrame):
        counts = file_in(counts, "TfL's counts", TABLE_SUFFIXES, ("qhr", "count", ".xlsx"))
        if coordinates is None:
            coordinates = counts.parent
    if coordinates is None:
        raise InputError("give the stations' coordinates as well as their counts")
    if not isinstance(coordinates, pd.DataFrame) and (not isinstance(counts, Path) or counts.exists()):
        coordinates = file_in(coordinates, "the coordinates", (".csv", ".tsv"), ("station", "coord"))
    if isinstance(prices, str | Path):
        prices = file_in(prices, "the prices", (".json", *TABLE_SUFFIXES), ("comed", "price"))
    return counts, coordinates, prices
