"""`edgeopt import csv`: a user's own network."""

from pathlib import Path
from typing import Annotated

import typer

from .options import making
from .options.common import AsJson, Output, Seed, Settings


def import_csv(
    edges: Annotated[Path, typer.Option(help="A row an edge: name, latitude, longitude, capacity.")],
    arrivals: Annotated[Path, typer.Option(help="Counts (long or wide), events, or users' positions.")],
    output: Output,
    prices: Annotated[Path | None, typer.Option(help="For all edges or each. Else synthetic.")] = None,
    delays: Annotated[Path | None, typer.Option(help="A matrix, or rows of from, to, delay.")] = None,
    slot_minutes: Annotated[int | None, typer.Option(help="By default 15, or the counts' interval.")] = None,
    slots: Annotated[int | None, typer.Option(help="The horizon, for arrivals without times.")] = None,
    time_column: Annotated[str | None, typer.Option(help="The header of the arrivals' times.")] = None,
    edge_column: Annotated[str | None, typer.Option(help="The header of the arrivals' edges.")] = None,
    count_column: Annotated[str | None, typer.Option(help="The header of the arrivals' counts.")] = None,
    events: Annotated[bool, typer.Option("--events", help="Each row of the arrivals is one sample.")] = False,
    duplicates: Annotated[str, typer.Option(help="A count given twice: refuse, sum or first.")] = "refuse",
    timezone: Annotated[str | None, typer.Option(help="The zone of local times, like Europe/Paris.")] = None,
    date_order: Annotated[str | None, typer.Option(help="day-first or month-first, for 01/02/2024.")] = None,
    decimal: making.Decimal = None,
    stream: making.StreamOutput = None,
    samples: making.Samples = None,
    setting: making.Setting = None,
    classifiers: making.Classifiers = None,
    operating_weight: making.OperatingWeight = None,
    delay_weight: making.DelayWeight = None,
    startup_weight: making.StartupWeight = None,
    mistake_weight: making.MistakeWeight = None,
    capacity_change: making.CapacityChange = None,
    settings: Settings = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Your own edges, arrivals and prices, from CSV files or workbooks."""
    from ..instances.importers import network
    from ..instances.scenario import Scenario
    from ..instances.storage import check_outputs

    check_outputs([output, stream], [edges, arrivals, prices, delays])
    options = making.given_options(
        settings,
        Scenario,
        setting=setting,
        classifiers=classifiers,
        operating_weight=operating_weight,
        delay_weight=delay_weight,
        startup_weight=startup_weight,
        mistake_weight=mistake_weight,
        capacity_change=capacity_change,
    )
    made = network.import_csv(
        edges,
        arrivals,
        prices,
        delays=delays,
        slot_minutes=slot_minutes,
        slots=slots,
        samples=samples,
        time_column=time_column,
        edge_column=edge_column,
        count_column=count_column,
        events=events,
        duplicates=duplicates,
        timezone=timezone,
        date_order=date_order,
        decimal=decimal,
        seed=seed,
        **options,
    )
    making.save_and_show(made, output, as_json, stream, seed)
