import csv
from dataclasses import replace

import numpy as np
import pytest

import edgeopt as eo
from edgeopt.instances.streams.generator import stream_for
from support.brute_force import brute_force

TINY = eo.generate("tiny", slots=4, startup_weight=0.3)


@pytest.fixture
def path(tmp_path):
    eo.save(TINY, tmp_path / "tiny.json")
    return tmp_path / "tiny.json"


def test_run_ranks_every_policy_against_the_optimum(cli, path):
    document, optimum = cli("run", path, "--json").json, brute_force(TINY)
    assert document["optimum"]["lower"] == pytest.approx(optimum)
    policies = document["policies"]
    assert {"forecast", "paper", "myopic", "olsa", "delay-only", "oc-only", "random"} < set(policies)
    assert not policies["lookahead"]["online"]
    costs = [entry["cost"] for entry in policies.values()]
    assert costs == sorted(costs)
    for entry in policies.values():
        assert entry["ratio"] == pytest.approx([entry["cost"] / optimum] * 2)


def test_a_stream_adds_weighted_mistakes_to_the_total_ratio(cli, path, tmp_path):
    stream = stream_for(TINY, 0)
    eo.save_stream(stream, tmp_path / "stream.npz")
    options = "--stream", tmp_path / "stream.npz", "--policy", "paper", "--weight", "mistakes=5"
    document = cli("run", path, *options, "--json").json
    entry = document["policies"]["paper"]
    assert entry["mistakes"] == eo.learn(stream).mistakes > 0
    total = (entry["cost"] + 5 * entry["mistakes"]) / (brute_force(TINY) + 5 * document["optimal_mistakes"])
    assert entry["total_ratio"] == pytest.approx([total] * 2)


def test_out_saves_tables_and_a_plot(cli, path, tmp_path):
    outcome = cli("run", path, "--policy", "paper:rho1=1", "--policy", "lookahead", "--out", tmp_path / "out")
    assert "lookahead (not online)" in outcome.out
    assert "ompil" in outcome.err
    rows = list(csv.DictReader((tmp_path / "out" / "policies.csv").read_text("utf-8-sig").splitlines()))
    assert [row["policy"] for row in rows] == ["lookahead", "paper:rho1=1"]
    assert (tmp_path / "out" / "run.png").read_bytes().startswith(b"\x89PNG")


def test_a_negative_optimum_gets_a_difference(cli, path):
    instance = replace(TINY, hub_cost=TINY.hub_cost - 100)
    eo.save(instance, path)
    entry = cli("run", path, "--policy", "random", "--json").json["policies"]["random"]
    assert entry["ratio"] is None
    optimum = brute_force(instance)  # which a proof may miss by a millionth
    assert entry["difference"] == pytest.approx([entry["cost"] - optimum] * 2, abs=1e-6 * -optimum)


def test_best_fixed_is_skipped_where_nothing_lasts():
    ranking = eo.run(replace(TINY, capacity=4 * np.eye(3)[[0, 1, 2, 0]]), ["paper", "best-fixed"])
    assert (list(ranking.runs), list(ranking.skipped)) == (["paper"], ["best-fixed"])


def test_settings_reach_the_policies_that_take_them():
    runs = eo.run(TINY, ["paper", "paper:rho1=2", "myopic"], settings={"rho1": 7}).runs
    assert (runs["paper"].policy.rho1, runs["paper:rho1=2"].policy.rho1) == (7, 2)


def test_simulate_prices_the_schedule_that_it_prints(cli, path):
    document = cli("simulate", path, "--policy", "paper", "--set", "rho2=0", "--json").json
    assert document["cost"] == eo.judge(TINY, eo.Schedule(**document["schedule"])).total
    assert document["cost"] == eo.simulate(TINY, "paper", rho2=0).cost


def test_a_policy_that_prints_or_fails_its_checks(cli, path, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(
        "import edgeopt as eo\nclass Mine:\n    def place(self, slot):\n        print('hello')\n"
        "        return slot.previous or eo.primal_dual(slot.costs, slot.capacity.argmax()).placement\n"
    )
    assert cli("run", path, "--policy", f"{file}:Mine", "--json").json["policies"]
    outcome = cli("simulate", "--check", "--policy", f"{file}:Mine")
    assert outcome.code == 1
    assert "vanishing edges" in outcome.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--policy", "nope"], "unknown policy 'nope'"),
        (["--set", "rho9=1"], "'rho9' would change nothing"),
        (["--time-limit", "-1"], "the time limit must be"),
        (["--stream", "absent.npz"], "absent.npz"),
    ],
)
def test_bad_input_is_refused_before_any_work(cli, path, options, message):
    outcome = cli("run", path, *options)
    assert outcome.code == 2
    assert message in outcome.err
    assert "Running" not in outcome.err
