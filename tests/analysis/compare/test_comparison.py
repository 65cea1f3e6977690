import json
import math
import subprocess
import sys
from contextlib import nullcontext
from queue import SimpleQueue

import pandas as pd
import pytest

import edgeopt as eo
from edgeopt.analysis.compare import comparison as comparing
from edgeopt.analysis.compare import trial as trials
from edgeopt.analysis.compare.comparison import DisagreementError, SolverComparison
from edgeopt.analysis.compare.figures import gaps_figure, profile_figure
from edgeopt.analysis.compare.trial import Limits, Method, Trial, run_trial
from edgeopt.solvers.optimum import Optimum, Progress
from support import misbehaving
from support.brute_force import brute_force
from support.tiny import tiny_instance

HIGHS, SCIP = Method("highs", "tight"), Method("scip", "tight")
LIMITS = Limits(time_limit=15, gap=1e-6, threads=1)


def row(instance, method, seconds, lower=100, upper=100):
    outcome = "solved" if lower == upper else "unsolved"
    return Trial(instance, method, outcome, seconds, 0, 1, (Progress(seconds, lower, upper),), rounding=1e-9)


BY_HAND = SolverComparison(
    (row("a", SCIP, 1), row("a", HIGHS, 3), row("b", SCIP, 16, 80, 120), row("b", HIGHS, 8)), LIMITS
)


def test_the_command_runs_each_method_and_saves_all(cli, tmp_path):
    instance, out = tiny_instance(4), tmp_path / "out"
    eo.save(instance, tmp_path / "=a$1$.npz")
    methods = ["--solver", "highs", "--solver", "cpsat", "--formulation", "compact"]
    result = cli("compare", tmp_path / "=a$1$.npz", *methods, "--time-limit", 60, "--out", out, "--json").json
    assert [(run["solver"], run["outcome"]) for run in result["runs"]] == [
        ("highs", "solved"),
        ("cpsat", "solved"),
    ]
    for run in result["runs"]:
        assert [run["lower"], run["upper"]] == pytest.approx([brute_force(instance)] * 2)
        assert run["history"][-1][1:] == [run["lower"], run["upper"]]
        assert run["build_seconds"] + run["solve_seconds"] == pytest.approx(run["seconds"])
        assert 20 < run["peak_memory_mb"] < 1000
    assert set(pd.read_csv(out / "runs.csv")["instance"]) == {"'=a$1$"}
    assert {"ranking.csv", "history.csv", "profile.png", "gaps.png"} <= {path.name for path in out.iterdir()}


def test_auto_loads_nothing_once_its_clock_runs():
    script = """
import sys
import edgeopt as eo
from edgeopt.analysis.compare.trial import Method, _warm_up

def loaded():
    ours = [vars(module) for name, module in sys.modules.items() if name.startswith("edgeopt.")]
    kernels = [it for names in ours for it in names.values() if type(it).__name__ == "CPUDispatcher"]
    return {*sys.modules, *((it.__name__, types) for it in kernels for types in it.signatures)}

instance = eo.generate("noisy-capacity", edges=12, classifiers=5, slots=12, setting="heterogeneous")
_warm_up(instance.setting, Method("auto", "tight"), threads=2)
before = loaded()
eo.solve(instance, work_limit=0.5)
assert any(isinstance(item, tuple) for item in before)
assert loaded() == before, loaded() - before
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_ranking_by_hand():
    """HiGHS: sqrt(4 * 9) - 1. SCIP's failure counts as the limit: sqrt(2 * 16) - 1, and its gap is 50%."""
    first, second = BY_HAND.ranking
    assert first == ("highs tight", 2, pytest.approx(5), 0)
    assert second == ("scip tight", 1, pytest.approx(math.sqrt(32) - 1), 0.25)


def test_the_figures_by_hand():
    scip, highs = profile_figure(BY_HAND).axes[0].lines
    assert scip.get_xydata().tolist() == [[1, 0], [1, 50], [6, 50]]
    assert highs.get_xydata().tolist() == [[1, 0], [1, 50], [3, 100], [6, 100]]
    assert gaps_figure(BY_HAND).axes[1].lines[0].get_xydata()[-1].tolist() == [16, 50]


def answer_with(monkeypatch, ends):
    def run(name, instance, method, limits):
        if not ends:
            raise KeyboardInterrupt
        return row(name, method, 1, *ends.pop(0))

    monkeypatch.setattr(comparing, "run_trial", run)


@pytest.mark.parametrize(
    ("ends", "agree"),
    [
        ([(90, 100), (100, 110)], True),
        ([(90, 100), (100.01, 110)], False),
        ([(-5, -5), (-6, -6)], False),
        ([(0, 0), (1e-15, 1e-15)], True),
        ([(1e-7, 1e-7), (2e-7, 2e-7)], False),
        ([(-math.inf, math.inf), (3, 3)], True),
    ],
)
def test_intervals_must_overlap(ends, agree, monkeypatch):
    answer_with(monkeypatch, ends)
    if agree:
        assert not eo.compare(tiny_instance(0), ["highs", "scip"]).conflicts
    else:
        with pytest.raises(DisagreementError, match="claims a lower bound"):
            eo.compare(tiny_instance(0), ["highs", "scip"])


def test_a_disagreement_fails_the_command_but_keeps_the_runs(cli, monkeypatch, tmp_path):
    answer_with(monkeypatch, [(1, 1), (2, 2)])
    eo.save(tiny_instance(0), tmp_path / "a.npz")
    outcome = cli("compare", tmp_path / "a.npz", "--solver", "highs", "--solver", "scip", "--json")
    assert outcome.code == 1
    assert "DISAGREE" in outcome.err
    assert len(json.loads(outcome.out)["runs"]) == 2


def test_ctrl_c_keeps_the_instances_that_every_method_finished(monkeypatch):
    answer_with(monkeypatch, [(1, 1)] * 3)
    result = eo.compare([tiny_instance(0), tiny_instance(1)], ["highs", "scip"])
    assert (result.interrupted, result.instances, len(result.trials)) == (True, ["instance 1"], 2)


def test_names_are_distinct_and_auto_runs_once(monkeypatch, tmp_path):
    paths = [tmp_path / "a.npz", tmp_path / "old" / "a.npz", tmp_path / "b.npz", tmp_path / "b.npz"]
    for path in paths:
        eo.save(tiny_instance(0), path)
    answer_with(monkeypatch, [(1, 1)] * 9)
    result = eo.compare(paths, ["AUTO", "highs"], ["tight", "compact"])
    assert result.instances == [str(paths[0]), str(paths[1]), "b"]
    assert list(map(str, result.methods)) == ["auto", "highs tight", "highs compact"]


@pytest.mark.parametrize(
    ("solver", "outcome", "message"), [("hangs", "killed", "more than 1 s"), ("dies", "crashed", "code 3")]
)
def test_a_hang_or_a_crash_is_a_row_with_its_bounds(solver, outcome, message, monkeypatch):
    monkeypatch.setattr(trials, "_attempt", getattr(misbehaving, solver))
    trial = run_trial("a", tiny_instance(0), HIGHS, Limits(0, 0, 1))
    assert (trial.outcome, trial.lower, trial.upper, trial.peak_memory_mb) == (outcome, 1, 2, 50)
    assert message in trial.message


@pytest.mark.parametrize(
    ("last", "outcome"),
    [
        ([Progress(14, 2, 2), Optimum(2, 2, None, 15.2)], "solved"),
        ([Progress(15.1, 2, 2), Optimum(2, 2, None, 15.2)], "unsolved"),
        ([eo.InputError("too large")], "refused"),
    ],
)
def test_only_a_gap_closed_in_time_counts(last, outcome, monkeypatch):
    messages = SimpleQueue()
    for message in ("started", *last):
        messages.put(message)
    monkeypatch.setattr(trials, "in_child", lambda *_: nullcontext(messages))
    assert run_trial("a", tiny_instance(0), HIGHS, LIMITS).outcome == outcome


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"solvers": "gurobi"}, "unknown solver 'gurobi'"), ({"time_limit": math.inf}, "time limit")],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(eo.InputError, match=message):
        eo.compare(tiny_instance(0), **arguments)
