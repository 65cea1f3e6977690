"""What holds for every learner, `stacked`'s guarantee, and users' learners."""

import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from edgeopt import InputError
from edgeopt.instances.streams.generator import generate_stream
from edgeopt.instances.streams.stream import Stream
from edgeopt.online.learning import block
from edgeopt.online.learning.learn import LEARNERS, learn
from edgeopt.online.learning.stacked import stacked_bound

EXAMPLE = f"{Path(__file__).parents[3] / 'examples' / 'perceptron.py'}:Perceptron"
EVERY_LEARNER = pytest.mark.parametrize("learner", [*LEARNERS.builtins, "pa:kernel=gaussian", EXAMPLE])
STREAM = generate_stream(60, 3, "heterogeneous")


@EVERY_LEARNER
def test_no_prediction_depends_on_its_own_label_or_a_later_one(learner):
    original = learn(STREAM, learner).predictions
    for last in range(1, 48, 2):
        flipped = replace(STREAM, labels=np.concatenate([STREAM.labels[:-last], -STREAM.labels[-last:]]))
        unaffected = len(original) - last + 1
        assert np.array_equal(learn(flipped, learner).predictions[:unaffected], original[:unaffected])


@EVERY_LEARNER
def test_neither_sparseness_nor_the_block_size_changes_a_prediction(learner, monkeypatch):
    original = learn(STREAM, learner).predictions
    monkeypatch.setattr(block, "BLOCK_SIZE", 7)
    thin = replace(STREAM, features=sparse.coo_array(STREAM.features))
    assert np.array_equal(learn(thin, learner).predictions, original)


@EVERY_LEARNER
def test_one_rule_for_ties(learner):
    blank = Stream(np.zeros((1, 2)), [1], np.zeros((1, 1)), [[1, 0]])
    scored = learner != "ohkt"
    assert (learn(blank, learner).mistakes, learn(blank, learner, ties="literal").mistakes) == (scored, 0)


@pytest.mark.parametrize("theta", [0.2, 0.5, 0.9])
def test_stacked_keeps_its_bound_against_an_adversary(theta):
    rng = np.random.default_rng(0)
    points, offline, labels = rng.normal(size=(40, 3)), rng.normal(size=(40, 2)), np.ones(40)
    for t in range(40):
        labels[t] = -learn(Stream(points, labels, offline), "stacked", theta=theta).predictions[t] or 1
    run = learn(Stream(points, labels, offline), "stacked", theta=theta)
    best = (run.votes.votes * labels[:, None] <= 0).sum(axis=0).min()
    by_hand = (best * np.log(1 / theta) + np.log(4)) / np.log(2 / (1 + theta))
    assert 40 == run.mistakes <= stacked_bound(run.votes, theta) == pytest.approx(by_hand)


def test_stacked_adds_up_sources_that_no_vote_can_use():
    """The label is the sign of a difference of two offline scores, and the features are noise."""
    rng = np.random.default_rng(0)
    offline = rng.normal(size=(2000, 2))
    stream = Stream(rng.normal(size=(2000, 5)), offline[:, 0] > offline[:, 1], offline)
    assert learn(stream, "stacked").mistake_rate < 0.05 < 0.2 < learn(stream, "paper").mistake_rate


@pytest.mark.parametrize("scale", [1e-150, 1e17])
def test_stacked_survives_any_scale(scale):
    stream = generate_stream(2000, 3)
    scaled = Stream(stream.features * scale, stream.labels, stream.offline_scores * scale)
    run = learn(scaled, "stacked")
    assert run.mistakes <= stacked_bound(run.votes)
    assert run.votes.votes[10:, -1].all()


def test_a_million_samples_cause_no_underflow_and_take_one_byte_each():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(1_000_000, 1))
    stream = Stream(points, points[:, 0] * np.where(rng.random(1_000_000) < 0.1, -1, 1) > 0, points * [-1, 1])
    for learner in ("paper", "stacked", "homotl-1:sources=flat", "omtl-mc"):
        learn(stream.take(slice(10)), learner)
        tracemalloc.start()
        with np.errstate(all="raise"):
            run = learn(stream, learner, keep_votes=False)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak - run.predictions.nbytes < 1e6
        if learner != "omtl-mc":  # whose pairs are weighed by a discount very near to 1
            assert run.wrong[-100_000:].mean() == pytest.approx(0.1, abs=0.01)


class LastLabel:
    last = 0

    def predict(self, sample):
        return self.last

    def update(self, sample, label):
        self.last = label


def test_a_users_object_is_copied_and_sees_each_label_after_predicting():
    learner, stream = LastLabel(), Stream.from_classifiers(np.eye(4), ["no", "no", "yes", "yes"])
    assert learn(stream, learner).predictions.tolist() == [0, -1, -1, 1]
    assert learner.last == 0


def test_a_users_learner_gets_the_sample_and_a_seeded_generator():
    seen = []

    class Spy(LastLabel):
        def predict(self, sample):
            seen.append((sample.features, sample.offline_scores))
            return sample.rng.normal()

    runs = [learn(STREAM, Spy, seed=seed).predictions.tolist() for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]
    assert np.array_equal([features for features, _ in seen[:60]], STREAM.features)
    assert np.array_equal([scores for _, scores in seen[:60]], STREAM.offline_scores)


@pytest.mark.parametrize(
    ("predict", "message"),
    [
        (lambda self, sample: None, "must return one number"),
        (lambda self, sample: np.nan, "must return one number"),
        (lambda self, sample: False, "must return one number"),
        (lambda self, sample: sample.values.fill(0), "read-only"),
        (lambda self, sample: 1 / 0, "learner Bad: ZeroDivisionError"),
        (None, "no method predict"),
    ],
)
def test_a_faulty_learner_gets_one_message(predict, message):
    with pytest.raises(InputError, match=message):
        learn(STREAM, type("Bad", (LastLabel,), {"predict": predict}))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("papers", "unknown learner"),
        ("paper:theta=1", "theta must be a number above 0 and below 1"),
        ("stacked:theta=x", "theta must be"),
        ("pa:C=0", "C must be"),
        ("pa:theta=0.5", "unknown parameter"),
        ("pa:kernel=cubic", "unknown kernel"),
        ("homotl-1:sources=3", "sources must be a whole number from 0 to 2"),
        ("hetotl", "needs a heterogeneous stream"),
        ("ohkt:bridge=1", "bridge must be"),
    ],
)
def test_bad_specs(spec, message):
    with pytest.raises(InputError, match=message):
        learn(generate_stream(5, 3), spec)


def test_transfer_needs_a_source():
    with pytest.raises(InputError, match="at least one offline classifier"):
        learn(Stream.from_classifiers([[1]], [1]), "omtl-mc")
