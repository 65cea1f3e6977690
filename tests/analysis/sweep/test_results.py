import html
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace as Stub

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import edgeopt as eo
from edgeopt.analysis.sweep.progress import Clock
from edgeopt.instances.streams.generator import stream_for
from support.brute_force import brute_force

GRID = {
    "instances": [{"name": "tiny", "delay_weight": [0.1, 1]}],
    "seeds": 3,
    "policies": ["random", {"name": "paper", "rho1": [1, 10]}],
    "learners": ["pa", {"name": "paper", "theta": 0.5}],
}


def test_each_row_can_be_made_again_from_its_columns(here):
    table = here(GRID).table
    assert len(table) == 2 * 3 * 3 * 2
    assert (
        here.done.count("optimum") == 6 and here.done.count("pa") == 3
    )  # the weight leaves the stream alone
    for row in table.to_dict("records"):
        instance = eo.generate("tiny", row["seed"], delay_weight=row["instance.delay_weight"])
        assert row["cost"] == eo.simulate(instance, row["policy"], seed=row["run_seed"]).cost
        learning = eo.learn(stream_for(instance, row["seed"]), row["learner"])
        assert row["mistakes"] == learning.mistakes
        best = brute_force(instance)
        assert (row["lower"], row["upper"]) == pytest.approx((best, best))
        assert row["ratio_high"] == pytest.approx(row["cost"] / best)
        fewest = np.nan if row["learner"] == "pa" else learning.votes.optimal_mistakes("strict")
        total = (row["cost"] + row["mistakes"]) / (best + fewest)
        assert row["total_ratio_high"] == pytest.approx(total, nan_ok=True)
    assert pd.read_csv("out/results.csv")["cost"].tolist() == pytest.approx(table["cost"].tolist())
    assert table["versions"].str.contains(f"numpy {np.__version__}").all()


def test_a_run_does_not_depend_on_its_place_in_the_grid(here):
    whole = here({"instances": ["tiny"], "seeds": 3, "policies": ["paper", "random"]}).table
    alone = here({"instances": ["tiny"], "seeds": [2], "policies": ["random"]}, "other").table
    assert alone["cost"].item() == whole["cost"].iloc[-1]


def test_global_random_numbers_are_seeded_too(here):
    class Guess:
        def predict(self, sample):
            return np.random.normal() + random.gauss()

        def update(self, sample, label):
            pass

    grid = {"instances": [eo.generate("tiny", samples=size) for size in (500, 600)], "learners": [Guess]}
    both, alone = here(grid).table, here(grid | {"instances": grid["instances"][1]}, "other").table
    assert list(both["instance"]) == ["instance 1", "instance 2"]
    assert both["mistakes"][1] == alone["mistakes"][0]


def test_savings_are_paired_and_count_each_seed_once(here):
    result = here(GRID)
    cost = result.table.groupby(["policy", "seed", "instance"])["cost"].first()
    by_seed = (1 - cost["paper:rho1=1"] / cost["random"]).groupby("seed").mean()
    row = result.savings("paper:rho1=1").set_index("baseline").loc["random"]
    assert row["draws"] == 3 and row["saving"] == pytest.approx(by_seed.mean())
    assert (row["95% low"], row["95% high"]) == pytest.approx(
        stats.ttest_1samp(by_seed, 0).confidence_interval()
    )


def test_a_file_is_solved_once_and_counts_once(here):
    days = [
        {"name": eo.generate("tiny", day), "label": f"day {day}", "startup_weight": 2} for day in range(2)
    ]
    result = here({"instances": days, "seeds": 4, "policies": ["paper", "random"]})
    assert here.done.count("optimum") == 2
    assert result.table["upper"][0] == pytest.approx(brute_force(eo.generate("tiny", 0, startup_weight=2)))
    assert result.savings("paper")["draws"].item() == 2
    assert result.table.query("policy == 'random'")["run_seed"].nunique() == 8


def test_learners_alone_need_no_optimum(here):
    stream = stream_for(eo.generate("tiny"), 7)
    result = here({"instances": [{"name": "tiny", "stream": stream}], "learners": ["paper"]})
    assert here.done == ["paper"]
    assert result.table["mistakes"].item() == eo.learn(stream).mistakes


def test_no_ratio_without_a_positive_bound_and_no_failure_without_a_fixed_placement(here):
    tiny = eo.generate("tiny")
    odd = replace(tiny, hub_cost=tiny.hub_cost - 1000, capacity=4 * np.eye(3, dtype=int))
    result = here({"instances": [odd], "policies": ["paper", "best-fixed"]}, report=True)
    assert result.table["ratio_high"].isna().all() and result.table["difference_low"].item() >= 0
    assert list(result.skipped["name"]) == ["best-fixed"] and result.failures.empty
    assert "no mean ratios" in Path("out/report.html").read_text()


def test_the_report_leads_with_the_winner_and_keeps_names_as_text(here):
    policies = [{"name": "random", "label": "=1+1"}, {"name": "paper", "label": "<b>x</b> $a_b%"}]
    here(GRID | {"policies": policies, "learners": []}, report=True)
    page = Path("out/report.html").read_text()
    assert "<b>x</b>" not in page and html.escape("<b>x</b> $a_b% does best") in page
    assert Path("out/figures/policy-tiny-delay-weight-1col.pdf").exists()
    assert pd.read_csv("out/results.csv")["policy"][0] == "'=1+1"
    assert pd.read_parquet("out/results.parquet")["policy"][0] == "=1+1"


def test_time_left_weighs_runs_by_their_method(monkeypatch):
    now = iter([0, 101])
    monkeypatch.setattr("edgeopt.analysis.sweep.progress.time", Stub(monotonic=lambda: next(now)))
    clock = Clock(Counter({("optimum", "slow"): 3, ("policy", "quick"): 11}))
    clock.tick(Stub(method=Stub(kind="optimum", family="slow")), {"solver_seconds": 100})
    progress = clock.tick(Stub(method=Stub(kind="policy", family="quick")), {"seconds": 1})
    assert str(progress) == "2 of 14 runs, about 0:03:30 left"  # 2 x 100 s + 10 x 1 s
