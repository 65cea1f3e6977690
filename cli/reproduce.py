"""`edgeopt reproduce`: the papers' experiments, as a report."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..instances.errors import InputError
from .options.common import AsJson
from .output import note, print_json, print_table, status


def _real(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Real data (whatever is not given is synthetic)")


def reproduce(
    out: Annotated[Path, typer.Option(help="The folder for the report.")] = Path("reproduction"),
    quick: Annotated[bool, typer.Option("--quick", help="Fewer seeds, hours and grid points.")] = False,
    paper: Annotated[int | None, typer.Option(help="Only paper 1 or only paper 2.")] = None,
    seeds: Annotated[int | None, typer.Option(help="Placement instances in each setting: 5, or 3.")] = None,
    data: Annotated[
        Path | None, _real("A folder with any of london/, comed/, 20newsgroups/, wine/ and stress/.")
    ] = None,
    london: Annotated[Path | None, _real("TfL's counts, with the stations' coordinates beside them.")] = None,
    prices: Annotated[Path | None, _real("ComEd's prices, for London.")] = None,
    newsgroups: Annotated[Path | None, _real("20 Newsgroups, as a folder or an archive.")] = None,
    vocabulary: Annotated[Path | None, _real("The words of 20 Newsgroups, one a line.")] = None,
    protocol: Annotated[str | None, _real("For 20 Newsgroups: held-out (the default) or paper.")] = None,
    wine: Annotated[Path | None, _real("The CSV file of Wine Reviews.")] = None,
    wesad: Annotated[Path | None, _real("WESAD's pulse features, for paper 2.")] = None,
    elec: Annotated[Path | None, _real("The Electricity stream, for paper 2.")] = None,
    as_json: AsJson = False,
) -> None:
    """Rerun both papers' experiments, and set each claim beside what is measured."""
    with status("Reproducing (the first run also compiles kernels)") as progress:
        from ..analysis.reproduce import study
        from ..analysis.reproduce.report import summary
        from ..analysis.reproduce.sources import Sources
        from ..instances.storage import prepare_folder

        paths = {"london": london, "prices": prices, "newsgroups": newsgroups, "vocabulary": vocabulary}
        paths |= {"wine": wine, "wesad": wesad, "elec": elec}
        sources = Sources.within(data, **paths) if data else Sources(**paths)
        if protocol and not sources.newsgroups:
            raise InputError("--protocol needs 20 Newsgroups")
        prepare_folder(out)
        result = study.reproduce(
            sources,
            quick=quick,
            papers=study.PAPERS if paper is None else [paper],
            seeds=seeds,
            protocol=protocol or "held-out",
            progress=progress,
        )
        progress("drawing the figures")
        page = result.save(out)

    if as_json:
        print_json(result.to_json() | {"report": str(page)})
    else:
        print("\n".join(summary(result)))
        tally = result.tally()
        print_table(list(tally.columns), tally.itertuples(index=False))
    note(f"The report is {page}")
