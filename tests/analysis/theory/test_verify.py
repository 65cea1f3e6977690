import json
import math
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

import edgeopt as eo
from edgeopt.analysis.theory import horizon
from edgeopt.analysis.theory.replay import replay
from edgeopt.analysis.theory.verdicts import Inequality, Span
from edgeopt.instances.cases import stored_cases
from edgeopt.instances.streams.generator import stream_for

COUNTEREXAMPLES = {name: case for name, case in stored_cases().items() if "refutes" in case}


def case_path(name):
    return files("edgeopt.instances.cases") / f"{name}.json"


def rows(outcome):
    return {(row["name"], row["form"]): row for row in outcome.json["claims"]}


@pytest.mark.parametrize("name", COUNTEREXAMPLES)
def test_counterexamples_break_their_claim_and_no_corrected_one(name):
    replayed = replay(name, COUNTEREXAMPLES[name])
    assert replayed.as_stored
    assert {claim.verdict for claim in replayed.claims if claim.form == "corrected"} == {"holds"}


def test_a_case_is_recomputed_and_not_read():
    case = COUNTEREXAMPLES["thm3_greedy"]
    assert not replay("changed", case | {"expected": case["expected"] | {"algorithm": 50}}).as_stored


@pytest.mark.parametrize(
    ("measured", "verdict"),
    [(10, "holds"), (10.000001, "holds"), (10.001, "undecided"), (20, "undecided"), (20.001, "violated")],
)
@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_verdicts_are_sound_for_an_interval(measured, verdict, unit):
    assert Inequality("", measured * unit, Span(5 * unit, 10 * unit).scaled(2)).verdict == verdict


@pytest.mark.parametrize(
    ("lower", "upper", "verdict"),
    [(4, 4, "violated"), (-math.inf, 4, "violated"), (1, 40, "undecided"), (5, 40, "holds")],
)
def test_an_open_optimum_decides_only_what_it_can(lower, upper, verdict):
    """The policy pays 49, and r is 12.24."""
    optimum = eo.Optimum(lower, upper, None, 0)
    found = eo.verify(eo.load(case_path("thm3_greedy")), claim="theorem-3", optimum=optimum, rho1=1, rho2=1)
    assert found["theorem-3", "published"].verdict == verdict


def test_the_survey_refutes_every_published_claim_and_exits_with_0(cli):
    outcome = cli("verify", "--json")
    found = {row: claim["verdict"] for row, claim in rows(outcome).items()}
    assert len(found) == 18
    assert found == {row: "violated" if row[1] == "published" else "holds" for row in found}
    assert len(outcome.json["cases"]) == 21


def test_the_worst_slot_is_named():
    one = eo.load(case_path("thm1_lemma1_capacity"))
    repeated = {name: np.repeat(getattr(one, name), 3, axis=0) for name in ("capacity", "arrivals", "delay")}
    costs = [[[0, 1], [0, 3]], [[0, 1], [0, 7]], [[1, 1], [1, 1]]]
    found = eo.verify(replace(one, **repeated, classifier_cost=costs, hub_cost=[[99, 0]] * 3))
    claim = found["theorem-1", "published"]
    assert (claim.shown.slot, claim.shown.measured, claim.shown.bound, claim.shown.slack) == (
        1,
        7,
        (2, 2),
        (-5, -5),
    )
    assert "fails in 2 of 3 slots" in claim.note
    assert "no multipliers would do in 2 of 3" in found["lemma-1", "published"].note


@pytest.mark.parametrize(("setting", "numbers"), [("homogeneous", "123"), ("heterogeneous", "456")])
def test_a_stream_brings_in_the_mistakes(cli, tmp_path, setting, numbers):
    instance = eo.generate("tiny", setting=setting, classifiers=2, samples=60, mistake_weight=2)
    stream = stream_for(instance)
    eo.save(instance, tmp_path / "day.json")
    eo.save_stream(stream, tmp_path / "stream.npz")
    _, learning, whole = (f"theorem-{number}" for number in numbers)

    without = rows(cli("verify", tmp_path / "day.json", "--json"))
    assert (
        without[learning, "published"]["verdict"]
        == without["stacked", "corrected"]["verdict"]
        == "not-applicable"
    )
    assert "no stream" in without[learning, "published"]["note"]
    assert without[whole, "published"]["measured"] == eo.simulate(instance).cost

    found = rows(
        cli("verify", tmp_path / "day.json", "--stream", tmp_path / "stream.npz", "--set", "C=1", "--json")
    )
    literal, strict = (eo.learn(stream, C=1, ties=ties).mistakes for ties in ("literal", "strict"))
    assert found[learning, "published"]["measured"] == literal
    assert found[learning, "corrected"]["measured"] == strict
    assert found[whole, "published"]["measured"] == pytest.approx(eo.simulate(instance).cost + 2 * literal)
    assert found["stacked", "corrected"]["verdict"] == "holds"
    assert sum(row["verdict"] == "not-applicable" for row in found.values()) == 8

    alone = rows(cli("verify", "--stream", tmp_path / "stream.npz", "--set", "C=1", "--json"))
    assert alone[learning, "published"] == found[learning, "published"]
    assert alone[whole, "published"]["verdict"] == "not-applicable"


def test_unmet_conditions_give_their_reason():
    instance = eo.generate("tiny")
    assert "xi above 1" in eo.verify(instance, xi=1)["theorem-1", "published"].note
    costs = instance.classifier_cost.copy()
    costs[1, 0, 0] = -1
    found = eo.verify(replace(instance, classifier_cost=costs))
    for row in ("theorem-3", "published"), ("theorem-3", "corrected"), ("forecast", "corrected"):
        assert (found[row].verdict, "negative" in found[row].note) == ("not-applicable", True)
    assert "left out for their negative costs: 1" in found["theorem-1", "corrected"].note
    assert len(found.to_frame()) == 18


def test_an_infinite_constant_is_shown_as_infinite(cli):
    path = case_path("thm1_share")
    assert cli("verify", path, "--json").json["constants"]["r3"] is None
    text = cli("verify", path).out
    assert "r3 = inf" in text
    assert "the claim says nothing" in " ".join(text.split())


def test_a_corrected_bound_that_fails_exits_with_1(cli, monkeypatch):
    monkeypatch.setattr(horizon, "gated_cost", lambda *_: 0.0)
    outcome = cli("verify", case_path("thm3_greedy"), "--json")
    assert outcome.code == 1
    assert "theorem-3, corrected: violated" in json.loads(outcome.out)["bugs"][0]


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        (["--claim", "12"], "violated"),
        (["--claim", "12", "--additive", "1"], "holds"),
        (["--claim", "1", "--policy", "myopic"], "holds"),
        (["--claim", "theorem-3", "--policy", "paper:rho1=1,rho2=1"], "violated"),
        (["--claim", "theorem-3", "--set", "rho1=0.5"], "holds"),
        (["--claim", "Theorem 1"], "violated"),
        (["--claim", "theorem-4"], "not-applicable"),
    ],
)
def test_a_users_claim(cli, options, verdict):
    """The policy `paper` pays 49 here, and the optimum is 4."""
    (row,) = cli("verify", case_path("thm3_greedy"), *options, "--json").json["claims"]
    assert row["verdict"] == verdict


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--set", "rho=1"], "unknown parameter 'rho'"),
        (["--set", "stream=1"], "unknown parameter 'stream'"),
        (["--set", "theta=1"], "theta must be"),
        (["--set", "xi=abc"], "xi must be"),
        (["--time-limit", "-1"], "time limit"),
        (["--policy", "myopic"], "needs a claim"),
        (["--stream", "missing.npz"], "missing.npz"),
    ],
)
def test_bad_input(cli, options, cause):
    outcome = cli("verify", case_path("thm3_greedy"), *options)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err
