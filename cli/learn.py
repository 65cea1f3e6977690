"""`edgeopt learn`: compare learners on a stream."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..instances.errors import InputError
from ..instances.settings import parse_settings
from .options.common import AsJson, Seed, Settings
from .output import note, print_json, print_table, prints_as_notes, status

if TYPE_CHECKING:
    from ..analysis.learning.comparison import LearnerComparison
    from ..instances.streams.stream import Stream

_DATA = "The stream (synthetic, unless one of these gives another)"
_OWN = "Your own samples"
# The options that mean something only beside another.
_NEEDS = {
    "vocabulary": ("newsgroups", "fetch_newsgroups"),
    "protocol": ("newsgroups", "fetch_newsgroups"),
    **dict.fromkeys(("source", "label", "domain", "target", "ignore", "decimal", "standardise"), ("data",)),
}


def _option(panel: str, text: str) -> Any:
    return typer.Option(help=text, rich_help_panel=panel)


def learn(
    context: typer.Context,
    learner: Annotated[
        list[str] | None,
        typer.Option(
            help="stacked, paper, pa, paio, homotl-1, homotl-2, homotl-fixed, omtl-mc, hetotl, ohkt or "
            "file.py:Class, with parameters as in paper:theta=0.9. Repeat for more."
        ),
    ] = None,
    orders: Annotated[int | None, typer.Option(help="How many random orders. The default is 10.")] = None,
    in_order: Annotated[
        bool, typer.Option("--in-order", help="Run once, in the stream's own order.")
    ] = False,
    setting: Annotated[str | None, typer.Option(help="homogeneous (the default) or heterogeneous.")] = None,
    share: Annotated[
        list[float] | None,
        typer.Option(
            help="Heterogeneous: the share of features that an offline classifier sees. Repeat to vary."
        ),
    ] = None,
    settings: Settings = None,
    seed: Seed = 0,
    out: Annotated[Path | None, typer.Option(help="A folder for the tables and the figure.")] = None,
    save_stream: Annotated[Path | None, typer.Option(help="Write the stream, for `run --stream`.")] = None,
    as_json: AsJson = False,
    stream: Annotated[Path | None, _option(_DATA, "A stream file, .json or .npz.")] = None,
    newsgroups: Annotated[Path | None, _option(_DATA, "20 Newsgroups, as a folder or an archive.")] = None,
    fetch_newsgroups: Annotated[
        bool, typer.Option("--fetch-newsgroups", help="Have scikit-learn download it.", rich_help_panel=_DATA)
    ] = False,
    vocabulary: Annotated[Path | None, _option(_DATA, "The words of 20 Newsgroups, one a line.")] = None,
    protocol: Annotated[str | None, _option(_DATA, "held-out (the default) or paper.")] = None,
    wine: Annotated[Path | None, _option(_DATA, "The CSV file of Wine Reviews.")] = None,
    data: Annotated[Path | None, _option(_OWN, "A CSV or svmlight file of labelled samples.")] = None,
    source: Annotated[
        list[Path] | None, _option(_OWN, "A file with one source domain. Repeat for more.")
    ] = None,
    label: Annotated[str | None, _option(_OWN, "The column of labels, unless it is called label.")] = None,
    domain: Annotated[str | None, _option(_OWN, "The column of domains, unless it is called domain.")] = None,
    target: Annotated[str | None, _option(_OWN, "The domain to stream; the others are sources.")] = None,
    ignore: Annotated[
        list[str] | None, _option(_OWN, "A column that is no feature. Repeat for more.")
    ] = None,
    decimal: Annotated[
        str | None, _option(_OWN, "The decimal mark, if numbers can be read two ways.")
    ] = None,
    standardise: Annotated[
        bool,
        typer.Option("--standardise", help="Rescale raw features and add a constant.", rich_help_panel=_OWN),
    ] = False,
) -> None:
    """Compare online learners: mistake rates with 95% intervals over orders of a stream."""
    _check_combination(
        {name for name, value in context.params.items() if value or (name == "orders" and value == 0)}
    )
    if save_stream and len(set(share or [])) > 1:
        raise InputError("--save-stream writes one stream, so it takes at most one --share")
    options: dict[str, Any] = {"learners": learner, "orders": 10 if orders is None else orders, "seed": seed}
    options |= {"shuffle": not in_order, "settings": parse_settings(settings)}
    setting = setting or ("heterogeneous" if share else "homogeneous")

    with status("Learning (the first run also compiles kernels)") as show, prints_as_notes():
        options["on_progress"] = show
        from ..analysis.learning.comparison import compare_learners, vary_share
        from ..analysis.learning.figures import save_learning
        from ..instances.storage import check_outputs, prepare_folder
        from ..instances.streams.files import load_stream
        from ..instances.streams.files import save_stream as write_stream

        check_outputs([save_stream], [stream, data, *(source or ())])
        prepare_folder(out)
        make: Callable[..., Stream]
        if stream:
            make = lambda **_: load_stream(stream)  # noqa: E731
        elif newsgroups or fetch_newsgroups:
            from ..instances.importers.newsgroups import newsgroups_domains

            make = newsgroups_domains(newsgroups, vocabulary, protocol or "held-out", seed).stream
        elif wine:
            from ..instances.importers.wine import wine_domains

            make = wine_domains(wine).stream
        elif data:
            from ..instances.importers.streams import read_domains

            domains = read_domains(
                data,
                source or (),
                label=label,
                domain=domain,
                target=target,
                ignore=ignore or (),
                decimal=decimal,
            )
            make = (domains.standardised() if standardise else domains).stream
        else:
            from ..instances.streams.generator import generate_stream as make

        def stream_at(share: float | None) -> "Stream":
            built = make(setting=setting, share=share, seed=seed)
            if save_stream:
                write_stream(built, save_stream)
                note(f"Wrote {save_stream}: {built!r}")
            return built

        if share:
            study = vary_share(stream_at, share, **options)
            comparisons = {f"share {each:g}; ": result for each, result in study.comparisons.items()}
        else:
            comparisons = {"": compare_learners(stream_at(None), **options)}
        first = next(iter(comparisons.values()))
        if out:
            save_learning(study if len(comparisons) > 1 else first, out)
            note(f"The tables and figures are in {out}")

    if as_json:
        print_json(first.to_json() | ({"shares": study.to_json()} if share else {}))
    else:
        for prefix, comparison in comparisons.items():
            _print_comparison(prefix, comparison)


def _check_combination(given: set[str]) -> None:
    def flags(names: Any, joint: str) -> str:
        return joint.join(f"--{name.replace('_', '-')}" for name in names)

    exclusive = (
        ("stream", "newsgroups", "fetch_newsgroups", "wine", "data"),
        ("stream", "setting"),
        ("stream", "share"),
        ("orders", "in_order"),
    )
    for group in exclusive:
        if len(clash := [name for name in group if name in given]) > 1:
            raise InputError(f"{flags(clash, ' and ')} cannot be combined")
    for name, partners in _NEEDS.items():
        if name in given and given.isdisjoint(partners):
            raise InputError(f"--{name} needs {flags(partners, ' or ')}")


def _print_comparison(prefix: str, comparison: "LearnerComparison") -> None:
    print(f"{prefix}{comparison.description}")
    print(f"{comparison.n_orders} order{'s' * (comparison.n_orders > 1)}, {comparison.ties} ties")
    if comparison.reserved:
        print(f"The first {comparison.reserved:,} samples are OHKT's bridge; no learner is scored on them.")
    rows = []
    for name in sorted(comparison.mistakes, key=lambda name: comparison.rate(name).mean):
        mean, low, high = comparison.rate(name)
        interval = f"{low:.2%} to {high:.2%}" if comparison.n_orders > 1 else "-"
        rows.append((name, f"{mean:.2%}", interval, f"{comparison.mistakes[name][:, -1].mean():,.1f}"))
    print_table(("learner", "mistake rate", "95% interval", "mistakes"), rows)
    if comparison.reconstructions:
        print(f"Reconstructed from an abstract: {', '.join(comparison.reconstructions)}")
