"""`edgeopt generate`: a synthetic city, and a stream to go with it."""

from typing import Annotated

import typer

from .options import making
from .options.common import AsJson, Output, Seed, Settings

# Spelt out, because importing the presets would slow every --help down.
PRESET_NAMES = (
    "city, city-hetero, dear-delay, cheap-delay, noisy-prices, noisy-capacity, identical-classifiers, "
    "dear-startup, tiny"
)


def generate(
    output: Output,
    preset: Annotated[str, typer.Argument(help=f"One of: {PRESET_NAMES}.")] = "city",
    stream: making.StreamOutput = None,
    edges: Annotated[int | None, typer.Option(help="Edges: by default 25.")] = None,
    slots: Annotated[int | None, typer.Option(help="Quarter-hour slots: by default 96.")] = None,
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
    """Write a synthetic instance. Options override the preset's values."""
    from ..instances import generators
    from ..instances.importers.imported import Imported
    from ..instances.storage import check_outputs

    check_outputs([output, stream])
    options = making.given_options(
        settings,
        generators.City,
        edges=edges,
        slots=slots,
        samples=samples,
        setting=setting,
        classifiers=classifiers,
        operating_weight=operating_weight,
        delay_weight=delay_weight,
        startup_weight=startup_weight,
        mistake_weight=mistake_weight,
        capacity_change=capacity_change,
    )
    instance = generators.generate(preset, seed, **options)
    making.save_and_show(Imported(instance, (str(instance.origin),)), output, as_json, stream, seed)
