import numpy as np
import pytest
from sklearn.datasets import make_gaussian_quantiles

from edgeopt.instances.errors import InputError
from edgeopt.online.adaptation.domains import Circle, Clusters, Ring
from edgeopt.online.adaptation.linear import fit_linear, score
from edgeopt.online.adaptation.moving import circle_data
from edgeopt.online.adaptation.server import metropolis_hastings, train_on_samples, train_on_statistics
from edgeopt.online.adaptation.static import StaticGrid, static_grid

UNIT = Circle(np.zeros(2), 1.0)


def accuracy(local, features, labels):
    scores, covered = local.score(features)
    return np.mean((scores > 0) == labels[covered])


@pytest.mark.parametrize("count", [2, 3, 10])
def test_discs_sit_on_the_circle_and_touch(count):
    points = np.random.default_rng(0).normal(size=(2000, 2))
    centres = np.exp(2j * np.pi * np.arange(count) / count)
    inside = np.abs((points @ [1, 1j])[:, None] - centres) <= np.sin(np.pi / count)
    expected = np.where(inside.any(axis=1), inside.argmax(axis=1), -1)
    assert np.array_equal(Ring(UNIT, count, "disc").locate(points), expected)


def test_sectors_cover_the_plane():
    points = np.array([[9, -1], [0.1, 0.2], [-3, 1], [1, -2.0]])
    assert Ring(UNIT, 4, "sector").locate(points).tolist() == [0, 1, 2, 3]


def test_the_circle_labels_as_the_papers_generator_does():
    features, labels = make_gaussian_quantiles(n_samples=10_000, n_classes=2, random_state=0)
    assert np.mean(Circle.halving(features).outside(features) == labels) > 0.99


@pytest.mark.parametrize("learner", ["svm", "logistic"])
def test_standardising_makes_the_units_of_features_irrelevant(learner):
    features = np.random.default_rng(0).normal(size=(50, 3)) * [1, 1, 0]
    labels, rescaled = features[:, 0] > features[:, 1], features * [1e6, 1e-3, 1] + 7
    plain, scaled = (score(fit_linear(x, labels, learner, standardise=True), x) for x in (features, rescaled))
    assert scaled == pytest.approx(plain, abs=1e-4)
    assert np.mean((plain > 0) == labels) > 0.9


def test_one_class_gives_a_constant_model():
    assert fit_linear(np.ones((3, 2)), np.ones(3, bool)).tolist() == [0, 0, 1]


def test_the_sampler_draws_a_half_normal_on_a_half_line():
    halves = Clusters(np.array([[-1.0], [1.0]]))
    draws = metropolis_hastings(halves, np.array([[-1e-9], [1e-9]]), np.full((2, 1, 1), 4.0), 3000, seed=0)
    assert draws.mean(axis=1).ravel() == pytest.approx(np.array([-2, 2]) * np.sqrt(2 / np.pi), abs=0.12)
    assert (draws[1] > 0).all()


def test_statistics_train_about_as_well_as_samples_for_far_less_traffic():
    data = circle_data(0)
    real, drawn = data.train(), train_on_statistics(data.training, data.circle.outside)
    labels = data.circle.outside(data.held_out)
    assert accuracy(drawn, data.held_out, labels) > accuracy(real, data.held_out, labels) - 0.015 > 0.94
    assert real.traffic == (2 * (real.domains.locate(data.training) >= 0).sum(), 10 * 3)
    assert drawn.traffic == (10 * (5 + 1 + 2 + 3), 10 * 3)


def test_clusters_learn_in_four_dimensions_what_one_line_cannot():
    features = np.random.default_rng(0).normal(size=(2000, 4))

    def teacher(points):
        return np.linalg.norm(points, axis=1) > 1.83

    labels = teacher(features)
    assert np.mean((score(fit_linear(features, labels), features) > 0) == labels) < 0.6
    assert accuracy(train_on_samples(features, labels, 12, "cluster"), features, labels) > 0.8
    assert accuracy(train_on_statistics(features, teacher, 12, "cluster"), features, labels) > 0.8
    with pytest.raises(InputError, match="needs 2 features"):
        train_on_samples(features, labels)


def test_clusters_do_not_depend_on_the_units_of_features():
    features, units = np.random.default_rng(0).normal(size=(300, 3)), np.array([1e-9, 1, 1e30])

    def scores(units):
        def teacher(points):
            return np.linalg.norm(points / units, axis=1) > 1.5

        points = features * units
        on_samples = train_on_samples(points, teacher(points), 4, "cluster")
        on_statistics = train_on_statistics(points, teacher, 4, "cluster")
        return np.concatenate([local.score(points)[0] for local in (on_samples, on_statistics)])

    assert scores(units) == pytest.approx(scores(1), abs=1e-3)
    with pytest.raises(InputError, match="different samples"):
        train_on_samples(np.ones((9, 3)), np.ones(9), 4, "cluster")


def test_the_static_optimum_by_hand_and_its_ties():
    grid = StaticGrid([3, 4], np.array([0.1, 0.2]), np.array([[0.90, 0.95], [0.94, 0.96]]))
    assert grid.best(0.1, 0) == pytest.approx((0.2, 4, 0.94))
    assert grid.best(0.3, 0) == pytest.approx((0.1, 4, 0.91))
    assert grid.best(0.5, 0.04) == pytest.approx((0.1, 3, 0.73))


def test_the_oracles_best_share_is_the_local_error_rate():
    data = circle_data(1)
    local, labels = data.train(), data.circle.outside(data.training)
    best = static_grid([local], data.training, labels, "maxacc-oracle").best()
    assert best.beta == pytest.approx(1 - accuracy(local, data.training, labels), abs=0.003)
