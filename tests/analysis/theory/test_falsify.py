import shlex

import numpy as np
import pytest

import edgeopt as eo
from edgeopt.analysis.theory.small import simplifications
from support.brute_force import brute_force

USERS_FILE = """
import edgeopt as eo

class Stubborn:
    def place(self, slot):
        print("thinking")
        if slot.previous is not None and slot.fits(slot.previous):
            return slot.previous
        return eo.best_placement(slot.costs)

def by_size(instance):
    return instance.n_edges * instance.n_classifiers

def wordy(instance):
    return "two"

def broken(instance):
    return 1 / 0
"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(USERS_FILE)
    return tmp_path / "mine.py"


class Coin:
    """The best placement, but one time in four the hub and the classifier go to any edges with room."""

    def place(self, slot):
        if slot.rng.random() < 0.75:
            return eo.best_placement(slot.costs)
        places = slot.rng.permutation(np.repeat(np.arange(slot.n_edges), slot.capacity))
        return eo.Placement(places[:1], places[1])


@pytest.mark.parametrize("number", [1, 3, 4, 6])
def test_the_theorems_are_refuted_from_random_starts(number):
    found = eo.falsify("paper", f"theorem-{number}", edges=2, slots=2, seeds=5, trials=5000)
    assert found.refuted
    assert eo.verify(found.instance)[f"theorem-{number}", "published"].verdict == "violated"
    if number in (3, 6):
        bound = eo.theorem_bounds(found.instance).published * brute_force(found.instance)
        assert eo.simulate(found.instance).cost > bound


def test_a_find_is_shrunk_until_no_step_is_left():
    def breaks(instance):
        return eo.simulate(instance).cost > 3 * brute_force(instance) + 5

    found = eo.falsify("paper", 3, additive=5, seeds=5, trials=2000)
    assert breaks(found.instance)
    assert not any(map(breaks, simplifications(found.instance)))
    assert found.cost < 30


def test_a_true_claim_survives_and_the_search_repeats():
    first, second = (
        eo.falsify("myopic", "forecast", trials=60, slots=2, edges=2, classifiers=1) for _ in "12"
    )
    assert not first.refuted
    assert "proves nothing" in repr(first)
    assert first.to_json()["instance"] == second.to_json()["instance"]


def test_a_users_policy_and_claim_give_a_file_that_replays(cli, mine, tmp_path):
    policy = f"{mine}:Stubborn"
    limits = ["--trials=3000", "--edges=2", "--classifiers=1", "--slots=2", "--seeds=5", "--json"]
    outcome = cli(
        "falsify", "--policy", policy, "--claim", f"{mine}:by_size", *limits, "-o", tmp_path / "a b.json"
    )
    found = outcome.json
    assert found["refuted"]
    replay, check = (shlex.split(line)[1:] for line in outcome.err.splitlines()[-2:])
    assert cli(*replay, "--json").json["policies"][policy]["ratio"] == pytest.approx([found["ratio"]] * 2)
    assert cli(*check, "--json").json["claims"][0]["verdict"] == "violated"


def test_a_randomised_policy_is_judged_by_its_mean():
    """It pays 2 at best and 20 at worst; at random it pays 11, so its mean is 4.25."""
    instance = eo.Instance(
        "homogeneous", [[1, 1]], np.zeros((2, 2)), [[0, 0]], [[[1, 10]]], [[10, 1]], [[0, 0]], [0, 0]
    )
    found = {
        claim: eo.verify(instance, policy=Coin, claim=claim, seeds=200).claims[0] for claim in (1.2, 2.125, 4)
    }
    assert [claim.verdict for claim in found.values()] == ["violated", "undecided", "holds"]


def test_a_randomised_policy_is_refuted_in_expectation():
    found = eo.falsify(Coin, 1.1, slots=1, edges=2, classifiers=1, largest=9, seeds=30, trials=40)
    assert (found.refuted, found.seeds) == (True, 30)
    mean = np.mean([eo.simulate(found.instance, Coin, seed=10_000 + seed).cost for seed in range(100)])
    assert mean > 1.1 * brute_force(found.instance)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--claim", "theorem-2"], "no ratio of a placement policy"),
        (["--claim", "nan"], "a number above 0"),
        (["--claim", "-2"], "a number above 0"),
        (["--claim", "MINE:absent"], "by_size"),
        (["--claim", "MINE:wordy"], "must return a ratio"),
        (["--claim", "MINE:broken"], "mine.py, line 18"),
        (["--claim", "nowhere.py:f"], "nowhere.py"),
        (["--claim", "theorem-4", "--setting", "homogeneous"], "heterogeneous setting"),
        (["--claim", "theorem-1", "--set", "xi=1"], "xi above 1"),
        (["--claim", "2", "--set", "theta=0.5"], "no free parameter"),
        (["--claim", "2", "--edges", "500"], "edges must be"),
        (["--claim", "2", "--additive", "-1"], "additive"),
        (["--claim", "2", "-o", "found.txt"], "file type"),
    ],
)
def test_bad_input(cli, mine, options, cause):
    outcome = cli("falsify", *(option.replace("MINE", str(mine)) for option in options))
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err
