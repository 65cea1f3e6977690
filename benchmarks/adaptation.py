"""The speed of the second paper's grids and, with --shortfalls, the controller's shortfalls."""

import os
import subprocess
import sys
import time
from pathlib import Path

from edgeopt.analysis.adaptation.controllers import controller_table, drifting_episodes
from edgeopt.analysis.adaptation.synthetic import Setup, drift_table, static_tables
from edgeopt.analysis.intervals import mean_interval
from edgeopt.online.adaptation.controller import Adaptive, run_controller
from edgeopt.online.adaptation.episode import Prices
from edgeopt.online.adaptation.moving import DRIFTS, circle_data, drift, moving_episode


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
    for seed, data, local in Setup().trained():
        pool = circle_data(seed, 300_000).held_out
        for kind in DRIFTS:
            path = drift(kind, seed=seed)
            episodes[kind, seed] = moving_episode(local, pool, data.circle.outside(pool), path, seen=1 / 30)
    return episodes


def print_row(case, adaptive, fixed):
    cells = ["{:.4f} [{:.4f}, {:.4f}]".format(*mean_interval(values)) for values in (adaptive, fixed)]
    print(f"| {case} | {' | '.join(cells)} | {adaptive.mean() / fixed.mean():.2f} |")


def by_seed(table):
    means = table.pivot_table("shortfall", "seed", "controller")
    return means["adaptive"], means["best-fixed"]


def shortfalls():
    print("\n| Case | Adaptive | Best fixed | Adaptive / fixed |\n|---|---|---|---|")
    discs = drifting_episodes(Setup())
    table = controller_table(discs, Prices())
    print_row("**All three drifts**", *by_seed(table))
    for kind, rows in table.groupby("data", sort=False):
        print_row(f"{kind.capitalize()} drift", *by_seed(rows))
    offline = table[table["controller"] == "offline"]
    unaided = [run_controller(episode, Adaptive(slack=0)).reward for episode in discs.values()]
    print_row(
        "Without the reach rule (`slack=0`)",
        (offline["reward"] - unaided).groupby(offline["seed"]).mean(),
        by_seed(table)[1],
    )
    for price in (0, 0.01, 1):
        print_row(f"Update price {price}", *by_seed(controller_table(discs, Prices(update=price))))
    print_row("Offload price 0.3", *by_seed(controller_table(discs, Prices(offload=0.3))))
    print_row("Sectors", *by_seed(controller_table(drifting_episodes(Setup(shape="sector")), Prices())))
    print_row("Fresh samples each epoch", *by_seed(controller_table(fresh_episodes(), Prices())))


if __name__ == "__main__":
    timings()
    if "--shortfalls" in sys.argv:
        shortfalls()
