import math
from dataclasses import replace

import pytest

import edgeopt as eo
from edgeopt.instances.cases import stored_cases
from edgeopt.instances.files import from_fields

CASES = {name: case for name, case in stored_cases().items() if "sigma" in case["expected"]}

TWO_SLOTS = eo.Instance(
    setting="homogeneous",
    capacity=[[3, 2], [1, 4]],
    delay=[[0, 1], [2, 0]],
    arrivals=[[1, 0], [0, 2]],
    classifier_cost=[[[1, 2], [3, 4]], [[2, 1], [2, 5]]],
    hub_cost=[[10, 1], [1, 1]],
    classifier_startup=[[1, 2], [3, 1]],
    hub_startup=[4, 5],
)


@pytest.mark.parametrize("name", CASES)
def test_stored_constants(name):
    case = CASES[name]
    bounds, expected = eo.theorem_bounds(from_fields(case["instance"]), **case["params"]), case["expected"]
    found = bounds.xi, bounds.one_shot, bounds.d_max, bounds.sigma, bounds.placement, bounds.published
    assert found == pytest.approx(
        [expected[key] for key in ("xi", "r1", "D_max", "sigma", "r3", "claimed_ratio")]
    )


def test_constants_by_hand():
    constants = eo.theorem_bounds(TWO_SLOTS, rho1=1, rho2=2, theta=0.5).to_json()
    # Slot 0 has L = (0, 1) and slot 1 has L = (4, 0); both give sigma = 9/4.
    assert constants == pytest.approx(
        {
            "xi": 2,
            "D_max": 10 / (1 * 2),
            "sigma": 9 / 4,
            "r1": 2,
            "r2_stated": 2 * math.log(6),
            "r2_proved": 4 * math.log(6),
            "r3": 2 * 6.5 * 2 * 9 / 4,
            "r": 58.5,
            # U = (19, 21) and B = (9, 7); both slots may be waived, at 2 x 5 + 5 each.
            "corrected": (40 + 2 * 19 + 2 * 15) / (16 + 2 + 4),
            "forecast": 1 + 5 / 1,
        }
    )


@pytest.mark.parametrize("parameters", [{"xi": 1}, {"xi": 0.5}, {"rho1": 0}, {"rho2": 0}])
def test_parameters_that_guarantee_nothing(parameters):
    assert eo.theorem_bounds(TWO_SLOTS, **parameters).published == math.inf


def test_free_and_negative_costs_make_constants_infinite():
    free = eo.theorem_bounds(TWO_SLOTS.weighted(operating=0))
    assert free.sigma == free.d_max == free.published == free.forecast == math.inf
    assert "r3 = inf" in repr(free)
    paid = eo.theorem_bounds(replace(TWO_SLOTS, hub_cost=TWO_SLOTS.hub_cost - 2))
    assert paid.published == paid.corrected == paid.forecast == math.inf
