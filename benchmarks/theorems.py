"""How long `verify` and `falsify` take. With --failures: how often the published claims fail."""

import os
import sys
import time
from pathlib import Path

from tables import print_table

import edgeopt as eo
from edgeopt.analysis.theory.bounds import bounds_of
from edgeopt.analysis.theory.horizon import horizon_claims
from edgeopt.analysis.theory.mistakes import classifier_votes, count_mistakes, mistake_claims
from edgeopt.analysis.theory.one_shot import one_shot_claims
from edgeopt.analysis.theory.parameters import Parameters
from edgeopt.analysis.theory.verdicts import Span
from edgeopt.instances.generators import PRESETS
from edgeopt.instances.streams.generator import stream_for

SEEDS = range(5)
DEFAULTS = Parameters.of({})


def falsify_row(number):
    finds = [eo.falsify("paper", f"theorem-{number}", seed=seed, time_limit=60) for seed in SEEDS]
    refuted = f"{sum(find.refuted for find in finds)} of {len(finds)}"
    return number, refuted, max(find.trials for find in finds), f"{max(find.seconds for find in finds):.1f}"


def verify_row(name, instance):
    optimum = eo.solve(instance, gap=0.05, time_limit=5)
    started = time.perf_counter()
    eo.verify(instance, optimum=optimum)
    return name, f"{time.perf_counter() - started:.1f}"


def timings():
    eo.verify(eo.generate("tiny"))  # compiles the kernels
    headers = ["`falsify`, theorem", "Seeds that refute it", "Most instances tried", "Most seconds"]
    print_table(headers, map(falsify_row, (1, 3, 4, 6)))
    instances = {name: eo.generate(name) for name in ("city", "city-hetero")}
    if "EDGEOPT_DATA" in os.environ:
        instances["London, 96 slots"] = eo.load(Path(os.environ["EDGEOPT_DATA"]).parent / "bench/london.npz")
    print_table(
        ["`verify` on", "Seconds beyond the solve"], (verify_row(*pair) for pair in instances.items())
    )


def failed(claims):
    assert all(claim.verdict != "undecided" for claim in claims)
    return f"{sum(claim.verdict == 'violated' for claim in claims)} of {len(claims)}"


def preset_row(preset, **options):
    slots, wholes, ratios, bounds = [], [], [], []
    for seed in SEEDS:
        instance = eo.generate(preset, seed, **options)
        run, optimum = eo.simulate(instance), eo.solve(instance, gap=0.05, work_limit=1, threads=1)
        slots += [one_shot_claims(instance, {slot: int(hub)}) for slot, hub in enumerate(run.schedule.hub)]
        bounds.append(bounds_of(instance, DEFAULTS))
        wholes.append(horizon_claims(instance, run, Span.of(optimum), bounds[-1], None))
        ratios.append(run.cost / optimum.lower)
    every = [claim for claims in slots + wholes for claim in claims]
    spans = (ratios, [each.placement for each in bounds], [each.corrected for each in bounds])
    return (
        f"`{preset}`" + "".join(f", `{name}={value}`" for name, value in options.items()),
        *(failed([claims[index] for claims in slots]) for index in (0, 2)),
        failed([claims[0] for claims in wholes]),
        *(f"{min(values):.1f} to {max(values):.1f}" for values in spans),
        sum(claim.verdict != "holds" for claim in every if claim.form == "corrected"),
    )


def stream_row(preset):
    cells, streams = [], [stream_for(eo.generate(preset), seed) for seed in range(20)]
    every_votes = [classifier_votes(stream, DEFAULTS) for stream in streams]
    for discount in (0.2, 0.5, 0.9):
        parameters = Parameters.of(dict.fromkeys(("theta", "beta1", "beta2"), discount))
        claims = [
            mistake_claims(votes, count_mistakes(votes, parameters), parameters) for votes in every_votes
        ]
        cells.append(" / ".join(map(failed, zip(*claims, strict=True))))
    return f"{claims[0][0].name} on `{preset}`", *cells


def failures():
    headers = [
        "Preset",
        "Lemma 1 or 2",
        "Theorem 1 or 4",
        "Theorem 3 or 6",
        "Ratio at most",
        "r3 or r6",
        "UP/LOW",
    ]
    rows = [*map(preset_row, PRESETS), preset_row("city", delay_weight=0.001)]
    print_table([*headers, "Corrected failures"], rows)
    headers = ["Published / corrected", "Discounts 0.2", "0.5", "0.9"]
    print_table(headers, map(stream_row, ("city", "city-hetero")))


if __name__ == "__main__":
    failures() if "--failures" in sys.argv else timings()
