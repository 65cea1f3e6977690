import json
from fractions import Fraction
from importlib.resources import files

import numpy as np
import pytest
from scipy import sparse

from edgeopt.instances.streams.generator import generate_stream
from edgeopt.instances.streams.stream import Stream
from edgeopt.instances.votes import Votes
from edgeopt.online.learning import block
from edgeopt.online.learning.learn import learn, strong_votes, weighted_vote
from edgeopt.online.learning.vote import mistake_bound
from support.textbook import majority, pa_scores

CASES = {
    path.name: case
    for path in files("edgeopt.instances.cases").iterdir()
    if path.name.endswith(".json") and "votes" in (case := json.loads(path.read_text()))
}


def picked(case, *names):
    return {name: value for name, value in case["params"].items() if name in names}


@pytest.mark.parametrize("name", CASES)
def test_stored_votes_give_the_expected_mistakes(name):
    case, expected = CASES[name], CASES[name]["expected"]
    votes = Votes(case["votes"], case["labels"])
    run = weighted_vote(votes, **picked(case, "theta", "beta1", "beta2", "ties"))
    assert run.mistakes == expected["mistakes"]
    if "predictions" in expected:
        assert run.predictions.tolist() == expected["predictions"]
    if "optimal_mistakes" in expected:
        assert votes.optimal_mistakes("literal") == expected["optimal_mistakes"]
    if "gamma_min_strict" in expected:
        assert votes.classifier_mistakes("literal").min() == expected["gamma_min"]
        assert votes.classifier_mistakes("strict").min() == expected["gamma_min_strict"]


@pytest.mark.parametrize("name", [name for name in CASES if "C" in CASES[name]["params"]])
def test_stored_features_give_the_stored_votes(name):
    case, votes = CASES[name], np.array(CASES[name]["votes"])
    if votes.ndim == 2:
        stream = Stream(case["features"], case["labels"], votes[:, :-1])
    else:
        halves = [case.get(half, case.get("features")) for half in ("features_shared", "features_rest")]
        stream = Stream(np.hstack(halves), case["labels"], votes[:, :, 0], [[1, 0]] * votes.shape[1])
    run = learn(stream, **picked(case, "theta", "beta1", "beta2", "ties", "C", "kernel"))
    assert run.votes.votes.tolist() == case["votes"]
    assert run.mistakes == case["expected"]["mistakes"]


@pytest.mark.parametrize("ties", ["strict", "literal"])
@pytest.mark.parametrize("discount", ["1/2", "1/5", "1/3", "2/3", "9/10"])
def test_the_vote_equals_exact_fractions(discount, ties, monkeypatch):
    monkeypatch.setattr(block, "BLOCK_SIZE", 7)
    value, ties_seen = float(Fraction(discount)), 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        raw, labels = rng.integers(-1, 2, (20, rng.integers(1, 12), 3)), rng.choice([-1, 1], 20)
        flat = weighted_vote(Votes(raw[:, :, 0], labels), theta=value, ties=ties)
        assert flat.predictions.tolist() == majority(raw[:, :, 0], labels, discount, ties)
        strong = np.transpose([majority(group, labels, discount, ties) for group in raw.swapaxes(0, 1)])
        assert np.array_equal(strong_votes(Votes(raw, labels), beta2=value, ties=ties), strong)
        nested = weighted_vote(Votes(raw, labels), beta1=0.25, beta2=value, ties=ties)
        assert nested.predictions.tolist() == majority(strong, labels, "1/4", ties)
        ties_seen += (flat.predictions == 0).sum()
        if ties == "strict":
            assert flat.mistakes <= mistake_bound(flat.votes.classifier_mistakes().min(), raw.shape[1], value)
    assert ties_seen


def test_five_experts_tie_with_one_that_has_a_mistake_fewer():
    assert weighted_vote(Votes([[1] + [-1] * 5] * 2, [1, 1])).predictions.tolist() == [-1, 0]


def test_an_expert_far_behind_still_breaks_a_tie_between_the_leaders():
    votes = Votes([[1, 1, -1]] * 5000 + [[1, -1, -1]], [1] * 5001)
    with np.errstate(all="raise"):
        assert weighted_vote(votes).predictions[-1] == -1


def test_the_bound_by_hand():
    assert mistake_bound(2, 9, 1 / 3) == pytest.approx(4 * np.log(3) / np.log(1.5))


@pytest.mark.parametrize("as_matrix", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_algorithm_8_trains_each_online_classifier_on_its_own_features(kernel, as_matrix, monkeypatch):
    monkeypatch.setattr(block, "BLOCK_SIZE", 25)
    dense = generate_stream(60, 2, "heterogeneous", features=7)
    points = dense.features * (np.random.default_rng(0).random((60, 7)) < 0.6)
    stream = Stream(as_matrix(points), dense.labels, dense.offline_scores, dense.views)
    function = np.dot if kernel == "linear" else lambda a, b: np.exp(-np.sum((a - b) ** 2) / (2 * 0.7**2))
    votes = learn(stream, kernel=kernel, width=0.7, C=1.7).votes.votes
    for k, view in enumerate(stream.views):
        online = [pa_scores(points[:, part], stream.labels, 1.7, kernel=function) for part in (view, ~view)]
        assert np.array_equal(votes[:, k].T, np.sign([stream.offline_scores[:, k], *online]))


@pytest.mark.parametrize("setting", ["homogeneous", "heterogeneous"])
def test_an_empty_stream_has_no_mistakes(setting):
    run = learn(generate_stream(0, 2, setting))
    assert (run.mistakes, run.votes.optimal_mistakes(), run.votes.n_offline) == (0, 0, 2)
