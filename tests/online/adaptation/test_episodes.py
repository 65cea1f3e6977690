from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from edgeopt.instances.errors import InputError
from edgeopt.instances.importers.timeseries import Series
from edgeopt.online.adaptation.controller import Adaptive, run_controller
from edgeopt.online.adaptation.episode import Episode, Model, Prices, fixed_grid, judge, padded, run_fixed
from edgeopt.online.adaptation.moving import SPEED, angles, circle_data, drift, moving_episode
from edgeopt.online.adaptation.offline import offline_optimum
from edgeopt.online.adaptation.windows import Windows, turning_series


def tiny_episode(seed, metric):
    random = np.random.default_rng(seed)
    sizes = np.append(2, random.integers(0, 3, 4))
    batches = np.split(np.arange(sizes.sum()), sizes.cumsum()[:-1])
    features, labels = (
        random.normal(size=(sizes.sum(), 2)),
        np.append(True, random.random(sizes.sum() - 1) < 0.5),
    )
    models = [Model(weights, np.zeros(2), 0.0) for weights in random.normal(size=(3, 3))]
    return Episode(features, labels, padded(batches), models, random.integers(0, 3, 5), np.full(5, 7), metric)


def reward_by_definition(episode, updated, sent, prices):
    qualities, shares = [], []
    for rows, update, count, offered in zip(episode.rows, updated, sent, episode.offered, strict=True):
        if update:
            weights = episode.models[offered].weights
        samples = [
            (episode.features[i] @ weights[:-1] + weights[-1], episode.labels[i]) for i in rows if i >= 0
        ]
        recall = episode.metric == "recall"
        samples.sort(key=lambda sample: np.inf if recall and sample[0] > 0 else abs(sample[0]))
        right = [at < count or (s > 0) == y for at, (s, y) in enumerate(samples) if y or not recall]
        qualities += [sum(right) / len(right)] if right else []
        shares.append(count / max(len(samples), 1))
    return sum(qualities) / len(qualities) - (
        prices.offload * sum(shares) + prices.update * sum(updated)
    ) / len(sent)


@pytest.fixture(scope="module")
def moving():
    data = circle_data(0)
    local, labels = data.train(), data.circle.outside(data.held_out)
    return lambda path, labels=labels, **options: moving_episode(
        local, data.held_out, labels, path, **options
    )


@pytest.mark.parametrize("metric", ["accuracy", "recall"])
@pytest.mark.parametrize("seed", range(15))
def test_the_offline_optimum_equals_brute_force(seed, metric):
    episode, prices = (
        tiny_episode(seed, metric),
        Prices([0.1, 0.9, 2][seed % 3], [0, 0.05, 0.2, 0.5, 3][seed % 5]),
    )
    plans = product(
        product([True], *[[False, True]] * 4), product(*(range(size + 1) for size in episode.sizes))
    )
    best = max(reward_by_definition(episode, *plan, prices) for plan in plans)
    offline = offline_optimum(episode, prices)
    assert offline.reward == pytest.approx(best)
    assert reward_by_definition(episode, offline.updated, offline.sent, prices) == pytest.approx(best)
    assert run_controller(episode, prices=prices).reward <= best + 1e-12


@pytest.mark.parametrize("metric", ["accuracy", "recall"])
def test_the_grid_agrees_with_the_definition(metric):
    episode, prices, betas = tiny_episode(3, metric), Prices(), np.array([0, 0.5, 1])
    for period, (_, rewards) in zip([1, 2], fixed_grid(episode, [1, 2], betas, prices), strict=True):
        updated = np.arange(5) % period == 0
        expected = [
            reward_by_definition(episode, updated, beta * episode.sizes // 1, prices) for beta in betas
        ]
        assert rewards.mean(axis=0) == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["accuracy", "recall"])
@pytest.mark.parametrize("seed", range(6))
def test_the_optimum_over_any_samples_equals_brute_force_over_subsets(seed, metric):
    episode, prices = tiny_episode(seed, metric), Prices([0.3, 1.5][seed % 2], [0.02, 0.2, 1][seed % 3])
    epoch, labels = np.repeat(range(5), episode.sizes), episode.labels
    counted = labels | (metric == "accuracy")
    subsets = np.array(list(product([False, True], repeat=len(labels))))
    best = -np.inf
    for updated in product([True], *[[False, True]] * 4):
        last = [max(t for t in range(now + 1) if updated[t]) for now in epoch]
        weights = np.array([episode.models[episode.offered[t]].weights for t in last])
        right = subsets | (((episode.features * weights[:, :2]).sum(axis=1) + weights[:, 2] > 0) == labels)
        quality = np.mean([right[:, counted & (epoch == t)].mean(axis=1) for t in set(epoch[counted])], 0)
        paid = prices.offload * subsets @ (1 / episode.sizes[epoch]) + prices.update * sum(updated)
        best = max(best, (quality - paid / 5).max())
    assert offline_optimum(episode, prices, any_samples=True).reward == pytest.approx(best)


def test_too_many_epochs_are_refused_before_any_model_is_fitted(monkeypatch):
    monkeypatch.setattr("edgeopt.online.adaptation.windows.fit_linear", None)
    times = np.arange(50_000.0)
    with pytest.raises(InputError, match="too many for the offline optimum"):
        offline_optimum(Windows(Series(times, times[:, None], times % 2), radius=1).episode())


def test_a_device_that_never_offloads_pays_for_no_share():
    [(_, rewards)] = fixed_grid(tiny_episode(0, "accuracy"), [1], np.array([0, 1]), Prices(), "none")
    assert np.array_equal(*rewards.T)


def test_traffic_is_counted_both_ways():
    episode = tiny_episode(0, "accuracy")
    outcome = judge(episode, np.array([1, 0, 0, 1, 0], bool), np.array([2, 0, 0, 0, 0]), Prices())
    # Up: two samples of two features, two requests. Down: two labels, twice three weights, a centre, a reach.
    assert outcome.traffic == (2 * 2 + 2 * 7, 2 + 2 * 6)


def test_the_moving_disc_holds_the_samples_within_its_radius(moving):
    path, circle = np.array([0, 1, np.pi, -0.1, 20]), circle_data(0).circle
    episode = moving(path)
    for rows, angle in zip(episode.rows, path, strict=True):
        gaps = np.abs((episode.features - circle.centre) @ [1, 1j] / circle.radius - np.exp(1j * angle))
        assert set(rows[rows >= 0]) == set(np.flatnonzero(gaps <= np.sin(np.pi / 10)))
    assert episode.offered.tolist() == [0, 2, 5, 0, 2]


@pytest.mark.parametrize(("offloading", "choice"), [("maxacc", "nearest"), ("maxacc-oracle", "oracle")])
def test_late_updates_and_faster_drift_earn_less(moving, offloading, choice):
    prompt, late, late_and_fast = (
        run_fixed(moving(angles(speed), choice=choice), period, 0.02, Prices(update=0), offloading).reward
        for speed, period in [(SPEED, 1), (SPEED, 11), (4 * SPEED, 11)]
    )
    assert prompt > late > late_and_fast


def scramble_unsent(episode, outcome, also_sent=()):
    """The labels, flipped for every sample that never reached the server."""
    unsent = np.ones(len(episode.labels), bool)
    unsent[list(also_sent)] = False
    for rows, count, held in zip(episode.rows, outcome.sent, episode.held(outcome.updated), strict=True):
        rows, weights = rows[rows >= 0], episode.models[held].weights
        scores = episode.features[rows] @ weights[:-1] + weights[-1]
        keys = np.where((scores > 0) & (episode.metric == "recall"), np.inf, np.abs(scores))
        unsent[rows[np.argsort(keys, kind="stable")[:count]]] = False
    assert unsent[episode.rows[episode.rows >= 0]].sum() > 100
    return episode.labels ^ unsent


def test_no_label_free_method_reads_a_label_that_was_not_sent(moving):
    path = drift("fast", epochs=80)
    episode = moving(path, seen=0.3)
    for run in (run_controller, lambda episode: run_fixed(episode, 3, 0.1, Prices())):
        outcome = run(episode)
        scrambled = moving(path, scramble_unsent(episode, outcome), seen=0.3)
        assert np.array_equal(scrambled.offered, episode.offered)
        assert run(scrambled).to_frame().equals(outcome.to_frame())
    # The same trial does catch the methods that read labels.
    assert not np.array_equal(
        moving(path, scrambled.labels, choice="oracle").offered, moving(path, choice="oracle").offered
    )
    assert not np.array_equal(offline_optimum(scrambled).sent, offline_optimum(episode).sent)


@pytest.mark.parametrize("offloading", ["none", "random", "maxacc", "maxacc-oracle"])
def test_only_the_oracle_picks_its_samples_by_their_labels(moving, offloading):
    # If the same samples go under opposite labels, each of the others is right exactly once.
    episode = moving(angles(epochs=5))
    runs = [
        run_fixed(e, 1, 0.1, Prices(), offloading)
        for e in (episode, replace(episode, labels=~episode.labels))
    ]
    assert (runs[0].quality + runs[1].quality == pytest.approx(1 + runs[0].beta)) == (
        offloading != "maxacc-oracle"
    )


def test_on_a_recording_the_controller_reads_only_offloaded_and_uploaded_labels():
    series = turning_series(minutes=20)
    episode = Windows(series, radius=0.5).episode()
    outcome = run_controller(episode)
    uploaded = [
        row for epoch in np.flatnonzero(outcome.updated) for row in range(60 * epoch, 60 * epoch + 60)
    ]
    scrambled = Series(series.times, series.features, scramble_unsent(episode, outcome, uploaded))
    assert run_controller(Windows(scrambled, radius=0.5).episode()).to_frame().equals(outcome.to_frame())
    assert outcome.traffic.up == 13 * (len(uploaded) + outcome.sent.sum())


@pytest.mark.parametrize(("training", "causal"), [("past", True), ("oracle", False)])
def test_training_on_the_past_ignores_the_window_and_all_after_it(training, causal):
    series = turning_series(minutes=6)
    changed = Series(series.times, series.features, series.labels ^ (series.times >= 3))
    before, after = (Windows(s, radius=0.5).episode(0.5, training) for s in (series, changed))
    assert before.rows[4, 0] == 180
    weights = [[episode.models[m].weights for m in episode.offered[:5]] for episode in (before, after)]
    assert np.array_equal(*weights) == causal


def test_windows_skip_a_gap_in_the_record():
    times = np.array([0, 1, 2, 3, 100, 101.0])
    episode = Windows(Series(times, times[:, None], np.arange(6) % 2), radius=1).episode()
    assert episode.rows.tolist() == [[2, 3], [4, 5]]
    assert episode.request_size.tolist() == [2, 2]


@pytest.mark.parametrize("price", [0.01, 0.1, 0.6])
def test_the_controller_finds_out_that_a_model_is_always_wrong(price):
    features = np.random.default_rng(0).normal(size=(400, 1))
    model = Model(np.array([-1.0, 0]), np.zeros(1), np.inf)
    episode = Episode(
        features, features[:, 0] > 0, np.arange(400).reshape(20, 20), [model], *np.zeros((2, 20), int)
    )
    outcome = run_controller(episode, prices=Prices(offload=price))
    assert outcome.quality > 0.95
    assert outcome.updated.sum() == 1


def test_a_controller_cannot_send_more_than_its_batch():
    class Greedy(Adaptive):
        def offload(self, batch, model):
            return len(batch) + 1

    with pytest.raises(InputError, match="count offloaded in epoch 0"):
        run_controller(tiny_episode(0, "accuracy"), Greedy())
