"""The speed of the second paper's grids or, with --shortfalls, the controller's shortfalls."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from edgeopt.analysis.adaptation.controllers import best_fixed, controller_table, drifting_episodes
from edgeopt.analysis.adaptation.recorded import stand_ins
from edgeopt.analysis.adaptation.synthetic import Setup, drift_table, static_tables
from edgeopt.analysis.intervals import mean_interval
from edgeopt.online.adaptation.controller import Adaptive, run_controller
from edgeopt.online.adaptation.episode import Prices, run_fixed
from edgeopt.online.adaptation.moving import DRIFTS, circle_data, drift, moving_episode
from edgeopt.online.adaptation.offline import offline_optimum
from edgeopt.online.adaptation.windows import Windows, turning_series

UNSEEN = range(9000, 9010)  # seeds that played no part in choosing the controller's settings


def adapt(*arguments):
    command = [Path(sys.executable).with_name("edgeopt"), "adapt", "--json", *arguments]
    subprocess.run(command, check=True, capture_output=True)


def timings():
    jobs = [
        ("Static grid, 10 seeds, both readings", "5", lambda: static_tables(Setup())),
        ("Drift grid, 10 seeds, both readings", "30", lambda: drift_table(Setup())),
        ("`edgeopt adapt`", "-", adapt),
    ]
    if data := os.environ.get("EDGEOPT_DATA"):
        jobs.append(
            ("`edgeopt adapt elec.csv` (45,312 rows)", "-", lambda: adapt(Path(data, "stress/elec.csv")))
        )
    print("| Job | Target (s) | Wall (s) | CPU (s) |\n|---|---|---|---|")
    for name, target, job in jobs:
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        job()
        print(f"| {name} | {target} | {time.perf_counter() - wall:.1f} | {sum(os.times()[:4]) - cpu:.1f} |")


def fresh_episodes():
    """Batches that hardly overlap: each is a thirtieth of its share of a pool thirty times as large."""
    episodes = {}
    for seed, data, local in Setup(UNSEEN).trained():
        pool = circle_data(seed, 300_000).held_out
        for kind in DRIFTS:
            path = drift(kind, seed=seed)
            episodes[kind, seed] = moving_episode(local, pool, data.circle.outside(pool), path, seen=1 / 30)
    return episodes


def print_row(case, adaptive, fixed):
    cells = ["{:.4f} [{:.4f}, {:.4f}]".format(*mean_interval(values)) for values in (adaptive, fixed)]
    cells = [cell.removesuffix(" [nan, nan]") for cell in cells]
    print(f"| {case} | {' | '.join(cells)} | {adaptive.mean() / fixed.mean():.2f} |")


def by_seed(table):
    means = table.pivot_table("shortfall", "seed", "controller")
    return means["adaptive"], means["best-fixed"]


def shortfalls():
    print("\n| Case | Adaptive | Best fixed | Adaptive / fixed |\n|---|---|---|---|")
    discs = drifting_episodes(Setup(UNSEEN))
    table = controller_table(discs, Prices())
    print_row("**All three drifts**", *by_seed(table))
    for kind, rows in table.groupby("data", sort=False):
        print_row(f"{kind.capitalize()} drift", *by_seed(rows))
    rewards = table.pivot_table("reward", ["seed", "data"], "controller")

    def each(run):
        return np.array([run(discs[kind, seed]).reward for seed, kind in rewards.index])

    for case, optimum, adaptive, fixed in [
        ("Period and share chosen for each run", rewards["offline"], rewards["adaptive"],
         each(lambda episode: run_fixed(episode, *best_fixed([episode], Prices()), Prices()))),
        ("Optimum that sends any samples", each(lambda episode: offline_optimum(episode, any_samples=True)),
         rewards["adaptive"], rewards["best-fixed"]),
        ("Without the reach rule (`slack=0`)", rewards["offline"],
         each(lambda episode: run_controller(episode, Adaptive(slack=0))), rewards["best-fixed"]),
    ]:  # fmt: skip
        print_row(case, *((optimum - reward).groupby("seed").mean() for reward in (adaptive, fixed)))
    for price in (0, 0.01, 1):
        print_row(f"Update price {price}", *by_seed(controller_table(discs, Prices(update=price))))
    print_row("Offload price 0.3", *by_seed(controller_table(discs, Prices(offload=0.3))))
    print_row(
        "Sectors", *by_seed(controller_table(drifting_episodes(Setup(UNSEEN, shape="sector")), Prices()))
    )
    print_row("Fresh samples each epoch", *by_seed(controller_table(fresh_episodes(), Prices())))


def shortfalls_on_series():
    series = {"Synthetic stream": {seed: Windows(turning_series(seed), radius=1) for seed in UNSEEN}}
    if data := os.environ.get("EDGEOPT_DATA"):
        files = (Path(data, "stress", name) for name in ("wesad_ppg_features.csv", "elec.csv"))
        series |= {name: {0: windows} for name, windows in stand_ins(*files).items()}
    print("\n| Series | Adaptive | Best fixed | Adaptive / fixed |\n|---|---|---|---|")
    for name, seeded in series.items():
        for metric in ("recall", "accuracy"):
            episodes = {(name, seed): windows.episode(metric=metric) for seed, windows in seeded.items()}
            print_row(f"{name}, {metric}", *by_seed(controller_table(episodes, Prices())))


if __name__ == "__main__":
    if "--shortfalls" in sys.argv:
        shortfalls()
        shortfalls_on_series()
    else:
        timings()
