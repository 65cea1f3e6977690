"""Time and peak memory of every command and its Python twin, at three sizes. Prints Markdown.

    python benchmarks/commands.py [COMMAND...]    # all of them by default

Each figure is a whole process, imports included, after the kernels are compiled. With CPU_TIME set, the
seconds are the processor's instead of the clock's.
"""

import os
import subprocess
import sys
import time
from contextlib import chdir
from multiprocessing import get_context
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory, TemporaryFile

# An instance's edges, classifiers, slots and samples; then the sizes of inputs that are not instances.
FIELDS = ("edges", "classifiers", "slots", "samples", "trials", "rows", "customers", "stations")
SIZES = {
    "Small": (3, 3, 3, 300, 10, 500, 5, 10),
    "The paper's size": (25, 19, 96, 8843, 100, 2000, 50, 25),
    "Ten times that": (25, 19, 960, 88430, 1000, 20000, 500, 250),
}
LOAD, STREAM = "eo.load('city.npz')", "eo.load_stream('stream.npz')"
JOBS = {
    "--help": "",  # its twin is the import alone
    "generate --edges {edges} --classifiers {classifiers} --slots {slots} -o out/x.npz": (
        "eo.save(eo.generate(edges={edges}, classifiers={classifiers}, slots={slots}), 'out/x.npz')"
    ),
    "import csv --edges edges.csv --arrivals events.csv --classifiers {classifiers} -o out/x.npz": (
        "eo.save(eo.import_csv('edges.csv', 'events.csv', classifiers={classifiers}).instance, 'out/x.npz')"
    ),
    "import london ../data/london --stations {stations} -o out/x.npz": (
        "eo.save(eo.import_london('../data/london', stations={stations}).instance, 'out/x.npz')"
    ),
    "import orlib sites.txt -o out/x.npz": "eo.save(eo.read_facility_location('sites.txt'), 'out/x.npz')",
    "simulate city.npz --policy paper": f"eo.simulate({LOAD}, 'paper')",
    "solve city.npz --gap 0.01 --time-limit 5": f"eo.solve({LOAD}, gap=0.01, time_limit=5)",
    "run city.npz --stream stream.npz --policy paper --time-limit 1 --out out": (
        f"eo.run({LOAD}, 'paper', stream={STREAM}, time_limit=1).save('out')"
    ),
    "compare city.npz --solver auto --time-limit 1": "eo.compare('city.npz', ['auto'], time_limit=1)",
    "export city.npz --formulation compact -o out/x.lp": (
        f"eo.export_model(eo.build_model({LOAD}, 'compact'), 'out/x.lp')"
    ),
    "verify city.npz --time-limit 1": f"eo.verify({LOAD}, time_limit=1)",
    "falsify --claim 1000000 --trials {trials}": "eo.falsify('paper', 1000000, trials={trials})",
    "learn --stream stream.npz --learner paper --orders 2": f"eo.compare_learners({STREAM}, ['paper'], 2)",
    "adapt series.csv": (
        "from edgeopt.analysis.adaptation.study import Setup, Windows, study_recording\n"
        "windows = Windows(eo.read_series('series.csv'))\n"
        "study_recording(windows, 'series', Setup(range(3)), speeds=(), clusters=False, static=False)"
    ),
    "sweep sweep.toml --out out --no-report": "eo.sweep('sweep.toml', 'out', report=False)",
    "reproduce --quick --paper 2 --out out": "eo.reproduce(quick=True, papers=[2]).save('out')",
}
# These have no input to scale, except export: Pyomo needs about a minute and over 2 GB for the largest.
FEWER_SIZES = {"--help": 1, "reproduce": 1, "export": 2}


def write_inputs(edges, classifiers, slots, samples, rows, customers, **_):
    import numpy as np
    import pandas as pd

    import edgeopt as eo

    rng = np.random.default_rng(0)
    city = eo.generate(edges=edges, classifiers=classifiers, slots=slots, samples=samples)
    stream = eo.generate_stream(samples, classifiers)
    eo.save(city, "city.npz")
    eo.save_stream(stream, "stream.npz")
    if slots < 10:
        eo.run(city, stream=stream)  # compiles the kernels

    names = [f"e{at}" for at in range(edges)]
    pd.DataFrame({"name": names, "lat": rng.random(edges) / 10, "lon": 0.0}).to_csv("edges.csv", index=False)
    times = pd.Timestamp("2024-03-01") + pd.to_timedelta(rng.integers(0, 900 * slots, samples), "s")
    pd.DataFrame({"time": times, "edge": rng.choice(names, samples)}).to_csv("events.csv", index=False)
    series = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "c"])
    series.assign(label=(series["a"] > 0).astype(int)).to_csv("series.csv", index=False)
    numbers = [edges, customers, *rng.integers(1, 100, 2 * edges + customers * (edges + 1))]
    Path("sites.txt").write_text(" ".join(map(str, numbers)))
    Path("sweep.toml").write_text('instances = ["city.npz"]\npolicies = ["paper", "olsa"]\ntime_limit = 1\n')


def measure(*command):
    rmtree("out", ignore_errors=True)
    Path("out").mkdir()
    with TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            errors.seek(0)
            print(f"{command} failed:\n{errors.read()}", file=sys.stderr)
            return "FAILED"
    if "CPU_TIME" in os.environ:
        seconds = usage.ru_utime + usage.ru_stime
    return f"{seconds:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def print_row(line, twin, sizes):
    cells = []
    for name, size in list(sizes.items())[: FEWER_SIZES.get(line.split()[0])]:
        with chdir(name):
            cells.append(measure(Path(sys.executable).with_name("edgeopt"), *line.format(**size).split()))
            cells.append(measure(sys.executable, "-c", f"import edgeopt as eo\n{twin.format(**size)}"))
    cells += ["-"] * (2 * len(sizes) - len(cells))
    print(f"| `{line.replace('{', '<').replace('}', '>')}` | {' | '.join(cells)} |", flush=True)


def main(wanted):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every import is compiled from source
    data = Path(os.environ.get("EDGEOPT_DATA", "no data")).resolve()
    sizes = {name: dict(zip(FIELDS, values, strict=True)) for name, values in SIZES.items()}
    with TemporaryDirectory() as folder, chdir(folder):
        Path("data").symlink_to(data)
        for name, size in sizes.items():
            Path(name).mkdir()
            with chdir(name):  # apart, because a child's peak memory starts from its parent's
                writer = get_context("fork").Process(target=write_inputs, kwargs=size)
                writer.start()
                writer.join()
        print(f"| Command | {' | '.join(f'{name} | in Python' for name in sizes)} |\n|---|{'--:|' * 6}")
        for line, twin in JOBS.items():
            if (not wanted or line.split()[0] in wanted) and (data.exists() or "data/" not in line):
                print_row(line, twin, sizes)


if __name__ == "__main__":
    main(sys.argv[1:])
