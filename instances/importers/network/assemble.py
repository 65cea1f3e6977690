"""An instance from a user's own tables of edges, arrivals and prices."""

from typing import Any

import numpy as np

from ...errors import InputError, blaming, check_number, known
from ...generators import SLOTS_A_DAY
from ...instance import DELAY_PER_KM, check_size
from ...scenario import MAX_SAMPLES, Scenario, draw_prices, spread
from ..imported import Account, Imported
from ..tables import TableSource, listed
from ..tables.clock import USUAL_MINUTES, Clock, Slots, natural_minutes
from .arrivals import DUPLICATES, gather_arrivals, read_arrivals
from .edges import read_delays, read_edges
from .prices import gather_prices, read_prices
from .readings import Readings

_CAPACITY_OPTIONS = {"min_capacity", "max_capacity", "capacity_change", "noisy_capacity"}


def import_csv(
    edges: TableSource,
    arrivals: TableSource,
    prices: TableSource | None = None,
    *,
    delays: TableSource | None = None,
    slot_minutes: int | None = None,
    slots: int | None = None,
    samples: int | None = None,
    time_column: str | None = None,
    edge_column: str | None = None,
    count_column: str | None = None,
    events: bool = False,
    duplicates: str = "refuse",
    timezone: str | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    seed: int = 0,
    **options: Any,
) -> Imported:
    """Each table is a file or a DataFrame. docs/data.md gives the layouts and every rule.

    `slots` is the horizon for arrivals without times. `samples` scales the arrivals to that total.
    The three `_column` options name headers of the arrivals. `options` are the fields of `Scenario`.
    """
    check_number("seed", seed, whole=True)
    duplicates = known(duplicates, DUPLICATES, "rule for duplicates")
    if events and count_column:
        raise InputError("rows are either events or have a count column, not both")
    account, clock = Account(), Clock(timezone, date_order)
    rng, price_rng = np.random.default_rng(seed).spawn(2)

    network = read_edges(edges, decimal)
    account.say(f"edges: {listed(network.names, 5)}")
    delay, in_km = read_delays(network, delays, account, decimal)
    scenario = Scenario.of(options, capacity_change=0.0, delay_weight=DELAY_PER_KM if in_km else 1.0)
    account.say(f"  delay: {scenario.delay_weight:g} x {'kilometres' if in_km else 'the given delays'}")
    if network.capacity is not None and (unused := _CAPACITY_OPTIONS & set(map(str.lower, options))):
        raise network.table.error(f"it gives the capacities, so {min(unused)} would have no effect")

    demand = read_arrivals(arrivals, network, clock, time_column, edge_column, count_column, events, decimal)
    tariff = None if prices is None else read_prices(prices, network, clock, decimal)
    horizon = _horizon(demand, tariff, slot_minutes, slots, scenario.n_placed, len(network))
    labels = horizon.labels()
    span = f" of {horizon.minutes} minutes, starting {labels[0]} to {labels[-1]}" if labels else ""
    account.say(f"slots: {horizon.count:,}{span}")

    account.say(f"arrivals: {demand}")
    counts = gather_arrivals(demand, horizon, len(network), duplicates, account)
    if counts.sum() > MAX_SAMPLES and samples is None:
        raise demand.table.error(f"its counts add up to over {MAX_SAMPLES:g}; scale them down (--samples)")
    account.count("arrivals", counts.sum(), "in all" if samples is None else f"in all, scaled to {samples}")
    account.count("idle_edges", (~counts.any(axis=0)).sum(), "edges with no arrivals")

    if tariff is None:
        account.say("prices: synthetic, because no table was given")
        slot_prices = draw_prices(price_rng, horizon.count, len(network))
    else:
        account.say(f"prices: {tariff}")
        slot_prices = gather_prices(tariff, horizon, network, account)
        account.say(f"  from {slot_prices.min():g} to {slot_prices.max():g}")

    capacity = None
    if network.capacity is not None:
        capacity = np.broadcast_to(network.capacity, counts.shape)
        if (room := network.capacity.sum(dtype=float)) <= scenario.n_placed:
            raise network.table.error(
                f"the capacities add up to {room:g}, but {scenario.n_placed} classifiers and the hub need "
                f"{scenario.n_placed + 1}; ask for fewer classifiers (--classifiers)"
            )
    drawn = "capacities, " if capacity is None else ""
    account.say(f"drawn with seed {seed}: {drawn}start-up costs, each classifier's power use")
    instance = scenario.build(
        rng,
        delay,
        counts.astype(np.int64) if samples is None else spread(samples, counts),
        slot_prices,
        capacity,
        edge_names=network.names,
        coordinates=network.coordinates,
        slot_times=labels,
        origin=f"imported from tables{', with synthetic prices' if tariff is None else ''}, seed {seed}",
    )
    return Imported(instance, tuple(account.notes), account.counts)


def _horizon(
    demand: Readings, tariff: Readings | None, minutes: int | None, count: int | None, placed: int, edges: int
) -> Slots:
    """The arrivals' times set the horizon. If they have none, `count` does, or else the prices' times."""
    if minutes is not None:
        check_number("slot_minutes", minutes, 1, 1e6, whole=True)
    if count is not None:
        check_number("slots", count, 1, whole=True)
        if demand.times is not None:
            raise demand.table.error("its times set the number of slots; leave that option out")
    timed = tariff if demand.times is None and tariff else demand
    if timed.times is None:
        horizon = Slots(0, count or SLOTS_A_DAY)
        check_size(horizon.count, placed, edges)
        return horizon
    minutes = minutes or (USUAL_MINUTES if timed.are_events else natural_minutes(timed.times))
    horizon = Slots.covering(timed.times, minutes)
    with blaming(f"{timed.table.source}: its times run from {timed.times.min()} to {timed.times.max()}"):
        check_size(count or horizon.count, placed, edges)
    return Slots(horizon.start, count or horizon.count, minutes)
