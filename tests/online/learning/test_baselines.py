"""Each method against its definition, written out one sample at a time, and against outside figures."""

import numpy as np
import pytest
from scipy.io import loadmat
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import LinearSVC

from edgeopt.instances.streams.generator import generate_stream
from edgeopt.instances.streams.stream import Stream
from edgeopt.online.learning import block
from edgeopt.online.learning.learn import learn
from support.otl import BOOKS_DVD_LEARNERS, books_dvd_streams, mistakes_with_ties_as_positive
from support.textbook import majority, pa_scores

LENGTH = 120


@pytest.fixture(params=range(3))
def stream(request, monkeypatch):
    monkeypatch.setattr(block, "BLOCK_SIZE", 50)
    return generate_stream(LENGTH, 3, "heterogeneous", seed=request.param)


def discount(n_experts):
    return LENGTH**0.5 / (LENGTH**0.5 + np.log(n_experts) ** 0.5)


def predicted(stream, learner, **parameters):
    return learn(stream, learner, **parameters).predictions.tolist()


def homotl_1(experts, labels, eta):
    weights, predictions = np.full(experts.shape[1], 1 / experts.shape[1]), []
    for chances, label in zip(np.clip((experts + 1) / 2, 0, 1), labels, strict=True):
        predictions.append(np.sign(weights @ chances - 0.5))
        weights *= np.exp(-eta * (chances - (label + 1) / 2) ** 2)
        weights /= weights.sum()
    return predictions


def test_pa_and_paio(stream):
    points, labels, pooled = stream.features, stream.labels, stream.offline_scores.mean(axis=1)
    assert predicted(stream, "pa", C=0.3) == np.sign(pa_scores(points, labels, 0.3)).tolist()
    assert predicted(stream, "paio") == np.sign(pa_scores(points, labels, offsets=pooled)).tolist()


@pytest.mark.parametrize("sources", ["pooled", "flat", 1])
def test_the_homotl_family(stream, sources):
    offline, labels = stream.offline_scores, stream.labels
    used = {"pooled": offline.mean(axis=1), "flat": offline, 1: offline[:, 1]}[sources]
    experts = np.column_stack([used, pa_scores(stream.features, labels)])
    assert predicted(stream, "homotl-1", sources=sources) == homotl_1(experts, labels, 0.5)
    assert predicted(stream, "homotl-fixed", sources=sources) == homotl_1(experts, labels, 0)
    expected = majority(np.sign(experts), labels, discount(experts.shape[1]))
    assert predicted(stream, "homotl-2", sources=sources) == expected

    squared_losses = ((np.clip(experts, -1, 1) - labels[:, None]) ** 2 / 4).sum(axis=0)
    bound = 4 * squared_losses.min() + 8 * np.log(experts.shape[1])
    assert learn(stream, "homotl-1", sources=sources).mistakes <= bound


def test_flat_homotl_2_is_algorithm_4():
    stream = generate_stream(LENGTH, 5)
    assert predicted(stream, "homotl-2:sources=flat") == predicted(stream, "paper", theta=discount(6))


def test_omtl_mc(stream):
    pairs, weights, expected = np.full((3, 2), 0.5), np.full(3, 1 / 3), []
    online = pa_scores(stream.features, stream.labels)
    for offline, own, label in zip(stream.offline_scores, online, stream.labels, strict=True):
        scores = np.clip([[source, own] for source in offline], -1, 1)
        merged = (pairs * scores).sum(axis=1)
        expected.append(np.sign(weights @ merged))
        pairs[label * scores <= 0] *= discount(2)
        pairs /= pairs.sum(axis=1, keepdims=True)
        weights[label * merged <= 0] *= discount(3)
    assert predicted(stream, "omtl-mc") == expected


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_hetotl_equals_the_joint_update_of_two_views(stream, kernel):
    scores = np.empty_like(stream.offline_scores)
    for k, view in enumerate(stream.views):
        parts = [stream.features[:, part] for part in (view, ~view)]
        first, second = (
            part @ part.T if kernel == "linear" else rbf_kernel(part, gamma=0.5) for part in parts
        )
        steps = np.zeros(LENGTH)
        for t, label in enumerate(stream.labels):
            scores[t, k] = (stream.offline_scores[t, k] + first[t] @ steps + second[t] @ steps) / 2
            loss = max(0, 1 - label * scores[t, k])
            steps[t] = label * min(5, 4 * loss / (first[t, t] + second[t, t])) / 2
    options = {"kernel": kernel, "width": 1}
    assert predicted(stream, "hetotl", **options) == majority(np.sign(scores), stream.labels, discount(3))
    assert predicted(stream, "hetotl", combine="mean", **options) == np.sign(scores.mean(axis=1)).tolist()


def test_ohkt_learns_its_source_from_the_bridge_and_is_scored_on_the_rest(stream):
    svm = LinearSVC().fit(stream.features[:24], stream.offline_scores[:24].mean(axis=1) >= 0)
    points, labels = stream.features[24:], stream.labels[24:]
    experts = np.column_stack([svm.decision_function(points), pa_scores(points, labels)])
    assert predicted(stream, "ohkt") == homotl_1(experts, labels, 0.5)


def test_ohkt_takes_a_constant_source_from_a_bridge_of_one_class():
    stream = Stream(np.eye(5), [1] * 5, np.full((5, 1), -0.1))
    assert predicted(stream, "ohkt") == [-1] * 4


def test_pa_gives_the_rate_that_libol_publishes_for_svmguide3(data):
    table = loadmat(data / "otl" / "svmguide3.mat")["data"]
    stream = Stream.from_classifiers(table[:, 1:], table[:, 0])
    rates = [learn(stream.shuffled(seed), "pa", C=1 / 16).mistake_rate for seed in range(20)]
    assert np.mean(rates) == pytest.approx(0.236, abs=0.002)


def test_books_dvd_gives_the_counts_of_a_second_implementation(data):
    stream = next(books_dvd_streams(data))
    runs = [learn(stream, spec, kernel="gaussian") for spec in BOOKS_DVD_LEARNERS]
    assert [mistakes_with_ties_as_positive(run) for run in runs] == [885, 569, 739, 504, 502]
