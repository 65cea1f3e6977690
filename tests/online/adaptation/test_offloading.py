import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgeopt.instances.errors import InputError
from edgeopt.online.adaptation.offloading import budget, offloaded_quality

# Mistakes are at -0.5 and 2.0; the positives are the first, second and fourth.
SCORES, LABELS = np.array([0.1, -0.5, 2.0, 1.0, -0.2]), np.array([1, 1, 0, 1, 0], bool)
FIFTHS = np.arange(6) / 5
batches = st.lists(st.tuples(st.integers(-3, 3), st.booleans()), min_size=1, max_size=20)


@pytest.mark.parametrize(
    ("offloading", "metric", "expected"),
    [
        ("none", "accuracy", [0.6] * 6),
        ("maxacc", "accuracy", [0.6, 0.6, 0.6, 0.8, 0.8, 1]),
        ("maxacc-oracle", "accuracy", [0.6, 0.8, 1, 1, 1, 1]),
        ("maxacc", "recall", [2 / 3, 2 / 3, 1, 1, 1, 1]),
        ("maxacc-oracle", "recall", [2 / 3, 1, 1, 1, 1, 1]),
    ],
)
def test_a_batch_worked_by_hand(offloading, metric, expected):
    assert offloaded_quality(SCORES, LABELS, FIFTHS, offloading, metric) == pytest.approx(expected)


@given(batches)
def test_every_sample_that_the_oracle_sends_mends_a_mistake(batch):
    scores, labels = map(np.array, zip(*batch, strict=True))
    betas = np.arange(len(batch) + 1) / len(batch)
    expected = np.minimum(1, np.mean((scores > 0) == labels) + betas)
    assert offloaded_quality(scores, labels, betas, "maxacc-oracle") == pytest.approx(expected)


@given(batches, st.sampled_from(["random", "maxacc"]), st.sampled_from(["accuracy", "recall"]))
def test_a_policy_lies_between_none_and_the_oracle(batch, offloading, metric):
    scores, labels = map(np.array, zip(*batch, strict=True))
    none, policy, oracle = (
        offloaded_quality(scores, labels, FIFTHS, name, metric)
        for name in ("none", offloading, "maxacc-oracle")
    )
    assert (none <= policy).all()
    assert (policy <= oracle).all()
    assert (np.diff(policy) >= 0).all()


def test_the_budget_rounds_down_but_not_by_a_rounding_error():
    assert budget([0.29, 0.295], 100).tolist() == [29, 29]
    with pytest.raises(InputError, match="at most 1"):
        budget(1.5, 10)
