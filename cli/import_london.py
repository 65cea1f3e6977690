"""`edgeopt import london`: the paper's day, from real data."""

from pathlib import Path
from typing import Annotated

import typer

from ..instances.errors import InputError
from .options import making
from .options.common import AsJson, Output, Seed, Settings
from .output import status


def import_london(
    counts: Annotated[Path, typer.Argument(help="TfL's counts by quarter hour: workbook, CSV or folder.")],
    output: Output,
    coordinates: Annotated[Path | None, typer.Option(help="By default, found beside the counts.")] = None,
    prices: Annotated[Path | None, typer.Option(help="ComEd's feed. Without it, synthetic prices.")] = None,
    price_date: Annotated[str | None, typer.Option(help="One day, YYYY-MM-DD, for every edge.")] = None,
    stations: Annotated[str, typer.Option(metavar="N|all", help="How many of the busiest.")] = "25",
    day: Annotated[str | None, typer.Option(help="weekday (the default), saturday, or a TfL code.")] = None,
    direction: Annotated[str | None, typer.Option(help="in (the default), out or both.")] = None,
    mode: Annotated[str | None, typer.Option(help="LU (the default), LO, DLR, ...")] = None,
    newsgroups: Annotated[Path | None, typer.Option(help="20 Newsgroups: a folder or an archive.")] = None,
    fetch: Annotated[bool, typer.Option("--fetch-newsgroups", help="Have scikit-learn download it.")] = False,
    vocabulary: Annotated[Path | None, typer.Option(help="The words to use, one a line.")] = None,
    protocol: Annotated[
        str | None, typer.Option(help="held-out (the default) streams unseen posts; paper streams all 8,843.")
    ] = None,
    stream: making.StreamOutput = None,
    samples: making.Samples = None,
    decimal: making.Decimal = None,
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
    """London's busiest stations, with real prices and 20 Newsgroups, as in the paper."""
    from ..instances.importers import london
    from ..instances.importers.newsgroups import newsgroups_stream
    from ..instances.importers.tables.folders import file_in
    from ..instances.scenario import Scenario
    from ..instances.storage import check_outputs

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
    if not stations.isdecimal() and stations.lower() != "all":
        raise InputError(f"--stations must be a whole number or all, not {stations!r}")
    if newsgroups and fetch:
        raise InputError("give --newsgroups or --fetch-newsgroups, not both")
    if newsgroups or fetch:
        stream = stream or output.parent / f"{output.stem}-stream.npz"
    elif vocabulary or protocol:
        raise InputError("--vocabulary and --protocol need --newsgroups or --fetch-newsgroups")
    files = london.london_files(counts, coordinates, prices)
    check_outputs([output, stream], files)

    posts = None
    if newsgroups or fetch:
        with status("Reading 20 Newsgroups and training the offline classifiers"):
            posts = newsgroups_stream(
                newsgroups,
                vocabulary and file_in(vocabulary, "the vocabulary", (".txt",), ("vocab",)),
                setting=Scenario.of(options).setting,
                protocol=protocol or "held-out",
                seed=seed,
            )
    made = london.import_london(
        *files,
        stations=int(stations) if stations.isdecimal() else None,
        day=day,
        direction=direction,
        mode=mode,
        price_date=price_date,
        samples=samples,
        stream=posts,
        decimal=decimal,
        seed=seed,
        **options,
    )
    making.save_and_show(made, output, as_json, stream, seed, posts)
