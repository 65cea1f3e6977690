import csv
import json
from importlib.resources import files

import numpy as np
import pytest

import edgeopt as eo
from edgeopt.online.placement.primal_dual import primal_dual
from support.tiny import seeds, tiny_instance

CASES = {
    path: json.loads(path.read_text())
    for path in sorted(files("edgeopt.instances.cases").iterdir())
    if path.name.endswith(".json")
}
HORIZONS = [path for path, case in CASES.items() if "rho1" in case["params"]]
ONE_SHOTS = [path for path, case in CASES.items() if "hub" in case and "line9" not in case["params"]]


@pytest.mark.parametrize("path", HORIZONS, ids=lambda path: path.stem)
def test_stored_horizons(path):
    case, instance = CASES[path], eo.load(path)
    run = eo.simulate(instance, "paper", rho1=case["params"]["rho1"], rho2=case["params"]["rho2"])
    expected = case["expected"]
    assert run.cost == expected["algorithm"] - expected.get("mistakes", 0)
    if instance.n_edges > 1:  # a case with one edge stores no placement
        assert run.schedule.to_json() == {key: expected[key] for key in ("classifiers", "hub")}


@pytest.mark.parametrize("path", ONE_SHOTS, ids=lambda path: path.stem)
def test_stored_one_shots(path):
    case = CASES[path]
    result = primal_dual(eo.load(path), case["hub"], xi=case["params"]["xi"])
    expected = case["expected"]
    assert result.placement.classifiers.tolist() == expected["placement"]
    assert result.delta == pytest.approx(expected["delta"])
    assert result.minus_lambda == pytest.approx(expected["minus_lambda"])
    assert result.skipped_full_edge == expected["skipped_full_edge"]


def test_lambda_uses_delta_before_its_update():
    path = files("edgeopt.instances.cases") / "lemma1_line9_order.json"
    assert primal_dual(eo.load(path), 1, xi=2).minus_lambda.tolist() == [3]


def test_the_hub_moves_only_if_one_slot_repays_it():
    instance = eo.Instance(
        setting="homogeneous",
        capacity=np.full((30, 2), 2),
        delay=np.zeros((2, 2)),
        arrivals=np.zeros((30, 2)),
        classifier_cost=np.ones((30, 1, 2)),
        hub_cost=[[0, 9]] + [[4, 0]] * 29,
        classifier_startup=[[0, 0]],
        hub_startup=[0, 5],
    )
    assert eo.simulate(instance, "paper:rho1=1,rho2=1").cost == 30 + 29 * 4


def test_decisions_do_not_depend_on_the_unit():
    for seed in seeds(60):
        instance = tiny_instance(seed, negative=False)
        schedule = eo.simulate(instance, rho1=1, rho2=1).schedule
        for unit in (1e-7, 1e7):
            scaled = instance.weighted(operating=unit, delay=unit, startup=unit)
            assert eo.simulate(scaled, rho1=1, rho2=1).schedule == schedule, seed


def test_reference_costs(bench):
    for row in csv.DictReader((bench / "reference.csv").read_text().splitlines()):
        run = eo.simulate(eo.load(bench / f"{row['instance']}.npz"))
        assert run.cost == pytest.approx(float(row["paper_cost"]), abs=1e-3), row["instance"]
