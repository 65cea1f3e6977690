"""`edgeopt import orlib`: a facility-location file as a one-slot instance."""

from pathlib import Path
from typing import Annotated

import typer

from .options.common import AsJson, Output
from .output import print_json


def import_orlib(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="In OR-Library's or UflLib's form.")],
    output: Output,
    as_json: AsJson = False,
) -> None:
    """Turn an uncapacitated facility-location file into an instance with the same optimum."""
    from ..instances.files import save
    from ..instances.importers.orlib import read_facility_location
    from ..instances.storage import check_outputs

    check_outputs([output], [path])
    instance = read_facility_location(path)
    save(instance, output)
    facilities, customers = instance.n_edges - 1, instance.n_classifiers
    if as_json:
        print_json({"file": str(output), "facilities": facilities, "customers": customers})
    else:
        print(f"{output}: {facilities} facilities and {customers} customers, as a {instance}")
