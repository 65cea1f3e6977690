"""`edgeopt adapt`: domain-adaptive classification between a device and an edge server."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..instances.errors import InputError, blaming, check_number
from .options.common import AsJson, Seed
from .output import note, print_json, print_table, status


def _for_file(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="With a file", show_default=False)


def _for_circle(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Without a file", show_default=False)


def adapt(
    file: Annotated[
        Path | None, typer.Argument(help="A table of time, features and label. Default: synthetic data.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Run every experiment; write figures and tables here.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="With --out: fewer seeds, coarser grids.")] = False,
    static: Annotated[
        bool, typer.Option("--static", help="Also find the best share and number of domains.")
    ] = False,
    beta: Annotated[
        float | None, typer.Option(help="The share at which policies are compared: 0.02, or 0.1 with a file.")
    ] = None,
    offload_price: Annotated[float, typer.Option(help="The price of offloading a whole batch.")] = 0.1,
    update_price: Annotated[float, typer.Option(help="The price of one update of the model.")] = 0.1,
    domain_price: Annotated[
        float, typer.Option(help="The price of one domain, in the static optimum.")
    ] = 1e-5,
    learner: Annotated[str, typer.Option(help="The light model: svm or logistic.")] = "svm",
    train_on: Annotated[
        str, typer.Option(help="What the device sends to train its domains: samples or statistics.")
    ] = "samples",
    domains: Annotated[
        int | None, typer.Option(help="The number of domains: 10, or with a file no clusters at all.")
    ] = None,
    shape: Annotated[str | None, _for_circle("The domains' shape: disc (default) or sector.")] = None,
    seeds: Annotated[int | None, _for_circle("How many seeds. Default: 3, or 10 with --out.")] = None,
    seed: Seed = 0,
    label: Annotated[str | None, _for_file("The label's column. Default: label, class, target or y.")] = None,
    positive: Annotated[str | None, _for_file("The label that counts as positive.")] = None,
    time: Annotated[str | None, _for_file("The time's column. Default: time or the like, else rows.")] = None,
    ignore: Annotated[list[str] | None, _for_file("A column that is no feature. Repeat for more.")] = None,
    date_order: Annotated[str | None, _for_file("day-first or month-first, for ambiguous dates.")] = None,
    decimal: Annotated[str | None, _for_file("The decimal mark, for ambiguous numbers.")] = None,
    radius: Annotated[
        float | None, _for_file("Half a window, in the time's unit; minutes for dates.")
    ] = None,
    memory: Annotated[float | None, _for_file("How many past windows to train on. Default: 1.")] = None,
    metric: Annotated[str | None, _for_file("The controllers' aim: recall (default) or accuracy.")] = None,
    as_json: AsJson = False,
) -> None:
    """Adapt a device's light classifier to drift: compare offloading policies and update controllers."""
    from ..analysis.adaptation import study as adaptation
    from ..instances.importers.tables import listed
    from ..instances.importers.timeseries import read_series
    from ..instances.storage import prepare_folder
    from ..online.adaptation.episode import Prices
    from ..online.adaptation.windows import Windows

    reading = _given(
        label=label, positive=positive, time=time, ignore=ignore, date_order=date_order, decimal=decimal
    )
    window, aim = _given(radius=radius, memory=memory), _given(metric=metric)
    for name in _given(shape=shape, seeds=seeds) if file else reading | window | aim:
        raise InputError(f"--{name.replace('_', '-')} applies only {'without' if file else 'with'} a file")
    if file and not static and train_on != "samples":
        raise InputError("with a file, --train-on applies only to --static; --domains compares both sources")
    seeds = seeds if seeds is not None else 10 if out and not quick else 3
    check_number("--seeds", seeds, 1, 1000)
    setup = adaptation.Setup(
        range(seed, seed + seeds),
        learner=learner,
        prices=Prices(offload_price, update_price),
        domain_price=domain_price,
        train_on=train_on,
        **_given(shape=shape, domains=domains),
    )
    prepare_folder(out)

    with status("Adapting") as progress:
        if file:
            series = read_series(file, **reading)
            with blaming(file):
                windows = Windows(series, learner=learner, **window)
                note(f"{file}: {series}, in windows of radius {windows.radius:g}")
                note(f"Features: {listed(series.columns)}")
                speeds = () if not out else adaptation.SPEEDS[:: 2 if quick else 1]
                study = adaptation.study_recording(
                    windows,
                    file.stem,
                    setup,
                    speeds=speeds,
                    clusters=domains is not None,
                    static=static,
                    **aim,
                    **_given(beta=beta),
                )
        elif out:
            study = adaptation.run_adaptation(quick, setup=setup, progress=progress, **_given(beta=beta))
        else:
            study = adaptation.summarise_adaptation(setup, static=static, **_given(beta=beta))
        if out:
            progress("figures")
            study.save(out)
            note(f"The tables and figures are in {out}")

    claims = {"claims": study.to_frame().to_dict("records")} if out else {}
    (print_json if as_json else _show)(study.to_json() | claims)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _show(summary: dict[str, Any]) -> None:
    if "training" in summary:
        print_table(
            ["Trained on", "Held-out accuracy [95%]", "Numbers up", "Numbers down"],
            (
                [source, _estimate(row, "accuracy"), f"{row['up']:,.0f}", f"{row['down']:,.0f}"]
                for source, row in summary["training"].items()
            ),
            title="Training a model for each domain",
        )
    if "static" in summary:
        print_table(
            ["Reading", "Scored", "Share", "Domains", "Reward"],
            (
                [
                    row["reading"],
                    row["scored"],
                    f"{row['beta']:g}",
                    str(row["domains"]),
                    f"{row['reward']:.4f}",
                ]
                for row in summary["static"]
            ),
            title="The static optimum on its grid",
            text_columns=2,
        )
    metrics = [metric for metric in ("accuracy", "recall") if metric in summary["offloading"]["none"]]
    print_table(
        ["Policy", *(f"{metric.capitalize()} [95%]" for metric in metrics)],
        (
            [name, *(_estimate(row, metric) for metric in metrics)]
            for name, row in summary["offloading"].items()
        ),
        title=f"Offloading a share of {summary['beta']:g}",
    )
    columns = {
        "shortfall": ("Shortfall", ".4f"),
        "ratio": ("Ratio", ".2f"),
        "quality": (summary["metric"].capitalize(), ".4f"),
        "beta": ("Sent", ".1%"),
        "updates": ("Updates", ",.0f"),
        "up": ("Up", ",.0f"),
        "down": ("Down", ",.0f"),
    }
    print_table(
        ["Controller", "Reward [95%]", *(header for header, _ in columns.values())],
        (
            [name, _estimate(row, "reward")]
            + ["-" if row[key] is None else format(row[key], form) for key, (_, form) in columns.items()]
            for name, row in summary["controllers"].items()
        ),
        title="Updating and offloading under drift",
    )
    if "claims" in summary:
        headers = [header.capitalize() for header in summary["claims"][0]]
        rows = (list(claim.values()) for claim in summary["claims"])
        print_table(headers, rows, title="The paper's claims", text_columns=len(headers))


def _estimate(row: dict[str, Any], key: str) -> str:
    low, high = row[f"{key}_interval"]
    return f"{row[key]:.4f}" + (f" [{low:.4f}, {high:.4f}]" if low <= high else "")
