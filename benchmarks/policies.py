"""The tables of docs/policies.md. EDGEOPT_DATA names the folder of real data, with bench/ beside it.

python benchmarks/policies.py          times
python benchmarks/policies.py ratios   ratios, which do not depend on the machine; several minutes
"""

import csv
import os
import sys
import timeit
from functools import partial
from pathlib import Path

import numpy as np

import edgeopt as eo
from edgeopt.analysis.run.ranking import warm_up
from edgeopt.instances.generators import PRESETS
from edgeopt.instances.importers.newsgroups import newsgroups_stream

RHOS = (1, 3, 10, 30, 100)
SEEDS = (101, 102, 103)  # none of them was used to design forecast
ONLINE = ("forecast", "myopic", "paper", "olsa", "delay-only", "oc-only", "random")


def data():
    if "EDGEOPT_DATA" not in os.environ:
        sys.exit("Set EDGEOPT_DATA to the folder of real data")
    return Path(os.environ["EDGEOPT_DATA"])


def reference_days():
    """The name, the instance and the lower bound of each 96-slot reference instance."""
    bench = data().parent / "bench"
    for row in csv.DictReader((bench / "reference.csv").read_text().splitlines()):
        if not row["instance"].startswith("short"):
            yield row["instance"], eo.load(bench / f"{row['instance']}.npz"), float(row["lower"])


def fresh_days():
    for seed in SEEDS:
        for preset in (name for name in PRESETS if name != "tiny"):
            instance = eo.generate(preset, seed)
            yield f"{preset}, {seed}", instance, eo.solve(instance, work_limit=1.5, gap=5e-3).lower


def print_row(*cells):
    print("|", " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells), "|", flush=True)


def print_header(*names):
    print()
    print_row(*names)
    print_row("---", *["--:"] * (len(names) - 1))


def best_cost(instance, policy):
    """The paper's policy and OLSA get the best rho for each instance."""
    parameters = {"paper": ("rho1", "rho2"), "olsa": ("rho",)}.get(policy, ())
    settings = [dict.fromkeys(parameters, rho) for rho in RHOS] if parameters else [{}]
    return min(eo.simulate(instance, policy, **setting).cost for setting in settings)


def print_ratios(days, policies):
    print_header("Instance", *policies)
    rows = []
    for name, instance, lower in days:
        rows.append([best_cost(instance, policy) / lower for policy in policies])
        print_row(name, *rows[-1])
    print_row("Geometric mean", *np.exp(np.log(rows).mean(axis=0)))
    print_row("Mean", *np.mean(rows, axis=0))
    print_row("Worst", *np.max(rows, axis=0))
    costs = np.array(rows)
    for policy in (name for name in ("paper", "forecast") if name in policies):
        savings = 1 - (costs[:, [policies.index(policy)]] / costs).mean(axis=0)
        print_row(f"Mean saving of {policy}", *(f"{saving:.0%}" for saving in savings))


def ratios():
    print_ratios(reference_days(), ONLINE)
    print_ratios(fresh_days(), ONLINE)
    windows = [f"lookahead:window={window}" for window in (1, 3, 8)] + ["lookahead:window=3,noise=0.5"]
    print_ratios((day for day in reference_days() if day[0] == "cheap-delay"), windows)


def paper_day(instance, stream):
    return eo.simulate(instance, "paper"), eo.learn(stream, "paper")


def times():
    warm_up(["forecast"])
    days = {name: instance for name, instance, _ in reference_days()}
    print_header("Milliseconds a slot", "forecast", "paper")
    for name, day in days.items():
        seconds = [eo.simulate(day, policy).seconds for policy in ("forecast", "paper")]
        print_row(name, *(f"{1000 * each / day.n_slots:.1f}" for each in seconds))

    print_header("The paper's day", "Documents", "Seconds, best of 3")
    posts = data() / "20newsgroups"
    for name, day in (("Algorithms 1-4", days["london"]), ("Algorithms 5-8", days["london-hetero"])):
        stream = newsgroups_stream(posts, posts / "vocabulary.txt", setting=day.setting, protocol="paper")
        seconds = min(timeit.repeat(partial(paper_day, day, stream), number=1, repeat=3))
        print_row(name, f"{stream.n_samples:,}", seconds)


if __name__ == "__main__":
    ratios() if sys.argv[1:] == ["ratios"] else times()
