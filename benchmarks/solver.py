"""The solver `auto`, beside HiGHS, CP-SAT and SCIP on the tight model. Each part prints a Markdown table.

    python benchmarks/solver.py PART...

EDGEOPT_DATA names the folder of real data, and the reference instances are in `bench` beside it.
"""

import os
import sys
import tarfile
import tempfile
import time
import tracemalloc
from pathlib import Path
from statistics import fmean, geometric_mean, median

from tables import print_header, print_row

import edgeopt as eo
from edgeopt.instances.generators import PRESETS
from edgeopt.instances.importers.orlib import read_facility_location

DATA = Path(os.environ.get("EDGEOPT_DATA", "data"))
FRESH_SEEDS = range(901, 906)  # the solver was not tuned on these
REGIMES = [preset for preset in PRESETS if preset != "tiny"]
KRATICA = {  # the optima that Kratica et al. (2001) published
    "Kcapmo": [1156.909, 1227.667, 1286.369, 1177.880, 1147.595],
    "Kcapmp": [2460.101, 2419.325, 2498.151, 2633.561, 2290.164],
    "Kcapmq": [3591.273, 3543.662, 3476.806, 3742.474, 3751.326],
}


def percent(gap):
    return "proved" if gap <= 1e-6 else "none" if gap == float("inf") else f"{100 * gap:.3g}%"


def gap_at(run, seconds):
    return min((moment.gap for moment in run.history if moment.seconds <= seconds), default=float("inf"))


def seconds_to(run, gap):
    return min((moment.seconds for moment in run.history if moment.gap <= gap), default=float("inf"))


def race(instances):
    """A minute each. Where no general solver has a gap by then, `auto` must reach 25%."""
    print_header(
        "Instance", "auto at 30 s", "auto at 60 s", "HiGHS", "CP-SAT", "SCIP", "auto matches the best in"
    )
    for name, instance in instances.items():
        auto, *general = eo.compare({name: instance}, time_limit=60).trials
        best = min(trial.gap for trial in general)
        match = seconds_to(auto, 0.25 if best == float("inf") else max(best, 1e-6))
        end = f"proved in {auto.seconds:.1f} s" if auto.outcome == "solved" else percent(auto.gap)
        gaps = (percent(trial.gap) for trial in general)
        print_row(name, percent(gap_at(auto, 30)), end, *gaps, f"{match:.2f} s")
        memory = [round(trial.peak_memory_mb) for trial in (auto, *general)]
        print(f"{name}: [{auto.lower:.2f}, {auto.upper:.2f}], peak MB {memory}", file=sys.stderr)


def sprint(instances, limit):
    """Seconds to a proof. A run without one counts as the limit, which flatters it."""
    print_header("Instance", "auto", "HiGHS", "CP-SAT", "SCIP", "Best of those / auto")
    ratios = []
    for name, instance in instances.items():
        trials = eo.compare({name: instance}, time_limit=limit).trials
        auto, *general = times = [trial.seconds if trial.outcome == "solved" else limit for trial in trials]
        ratios.append(min(general) / auto)
        print_row(
            name, *(f"{time:.3g}" if time < limit else f"> {limit}" for time in times), f"{ratios[-1]:.1f}"
        )
    print_row("Geometric mean", "", "", "", "", f"{geometric_mean(ratios):.1f}")


def reference(is_short):
    paths = sorted((DATA.parent / "bench").glob("*.npz"))
    return {path.stem: eo.load(path) for path in paths if path.stem.startswith("short") == is_short}


def facility_location(archive):
    """Each instance of an archive with its published optimum, by name."""
    with tempfile.TemporaryDirectory() as folder, tarfile.open(DATA / "facility-location" / archive) as tar:
        tar.extractall(folder, filter="data")
        found = {}
        for path in sorted(Path(folder).rglob("*")):
            name, answer = path.name.removesuffix(".txt"), Path(f"{path}.opt")
            if answer.exists():
                found[name] = read_facility_location(path), float(answer.read_text().split()[-1])
            elif name[:-1] in KRATICA:
                found[name] = read_facility_location(path), KRATICA[name[:-1]][int(name[-1]) - 1]
        return found


def day():
    race(reference(is_short=False))


def fresh_race():
    """About half an hour a seed. Its rows print as they end, one seed of every preset after another."""
    race({f"{preset} {seed}": eo.generate(preset, seed) for seed in FRESH_SEEDS for preset in REGIMES})


def fresh():
    print_header(
        "Preset", "Proved in 30 s", "Median gap", "Worst gap", "Worst gap at 1.2 s", "Median seconds"
    )
    for preset in REGIMES:
        runs = [eo.solve(eo.generate(preset, seed), time_limit=30) for seed in FRESH_SEEDS]
        gaps = [run.gap for run in runs]
        print_row(
            preset,
            f"{sum(run.status == 'optimal' for run in runs)} of {len(runs)}",
            percent(median(gaps)),
            percent(max(gaps)),
            percent(max(gap_at(run, 1.2) for run in runs)),
            f"{median(run.seconds for run in runs):.1f}",
        )


def short():
    sprint(reference(is_short=True), limit=20)


def facilities():
    found = facility_location("orlib-uncap.tar.gz") | facility_location("kratica-Kcapm.tar.gz")
    sprint({name: it for name, (it, _) in found.items() if name[:6] not in ("Kcapmp", "Kcapmq")}, limit=15)


def published():
    found = facility_location("kratica-Kcapm.tar.gz")
    sets = {
        "OR-Library": facility_location("orlib-uncap.tar.gz").values(),
        "Bilde-Krarup": facility_location("BildeKrarup.tar.gz").values(),
        **{family: [pair for name, pair in found.items() if name.startswith(family)] for family in KRATICA},
    }
    print_header("Set", "Instances", "Published optimum inside", "Proved", "Worst gap")
    for name, pairs in sets.items():
        runs = [(eo.solve(instance, time_limit=60), optimum) for instance, optimum in pairs]
        print_row(
            name,
            len(runs),
            sum(run.lower - 2e-3 <= optimum <= run.upper + 2e-3 for run, optimum in runs),  # 3 decimals
            sum(run.status == "optimal" for run, _ in runs),
            percent(max(run.gap for run, _ in runs)),
        )


def peak_mb(instance, gap):
    """What one solve allocates. Tracing slows it down, so it is never timed."""
    tracemalloc.start()
    eo.solve(instance, gap=gap, time_limit=120)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 2**20


def scale():
    print_header("Work", "Seconds", "MB allocated")
    seconds = []
    for instance in [eo.generate("tiny", seed) for seed in range(1000)]:
        started = time.perf_counter()
        eo.solve(instance)
        seconds.append(time.perf_counter() - started)
    print_row("`tiny`, proved: the median of 1,000 seeds", f"{median(seconds):.4f}", "")
    costs = []
    for slots in (96, 960):
        instances = [eo.generate("city", seed, slots=slots) for seed in FRESH_SEEDS]
        seconds = fmean(median(eo.solve(it, gap=0.01).seconds for _ in range(3)) for it in instances)
        memory = fmean(peak_mb(instance, 0.01) for instance in instances)
        costs.append((seconds, memory))
        print_row(f"`city`, {slots} slots, to 1%: the mean of 5 seeds", f"{seconds:.2f}", f"{memory:.0f}")
    print_row("960 slots over 96", *(f"{long / day:.1f} times" for day, long in zip(*costs, strict=True)))
    london = eo.import_london(DATA / "london", prices=DATA / "comed", stations=None).instance
    (trial,) = eo.compare({"london": london}, "auto", time_limit=120, gap=0.01).trials
    memory = f"{trial.peak_memory_mb:.0f} (the whole process)"
    print_row(f"London, all 268 stations, to 1%: {percent(trial.gap)}", f"{trial.seconds:.1f}", memory)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (day, fresh, fresh_race, short, facilities, published, scale)}
    if not sys.argv[1:] or not set(sys.argv[1:]) <= set(parts):
        sys.exit(f"{__doc__}\nThe parts are: {', '.join(parts)}.")
    eo.solve(eo.generate("tiny"))  # compiles the kernels, or loads them
    for name in sys.argv[1:]:
        parts[name]()
        print()
