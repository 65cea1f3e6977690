import numpy as np
import pytest

from edgeopt import InputError
from edgeopt.analysis.learning.comparison import compare_learners
from edgeopt.instances.importers.newsgroups import newsgroups_domains
from edgeopt.instances.importers.wine import wine_domains
from edgeopt.instances.streams.generator import generate_stream
from edgeopt.instances.streams.stream import Stream
from edgeopt.online.learning.learn import LEARNERS, learn


class AlwaysPositive:
    def predict(self, sample):
        return 1

    def update(self, sample, label):
        pass


def test_the_curve_by_hand():
    stream = Stream.from_classifiers(np.eye(4), [-1, 1, 1, -1])
    table = compare_learners(stream, [AlwaysPositive], shuffle=False).to_frame(curves=True)
    assert table.mistake_rate.tolist() == [1, 1 / 2, 1 / 3, 2 / 4]


def test_the_interval_is_students_over_the_orders():
    comparison = compare_learners(generate_stream(300, 2), ["pa"], orders=5)
    rates = comparison.mistakes["pa"][:, -1] / 300
    margin = 2.7764 * rates.std(ddof=1) / 5**0.5
    assert margin > 0
    assert comparison.rate("pa") == pytest.approx(rates.mean() + np.array([0, -margin, margin]), abs=1e-6)


def test_the_bridge_is_taken_from_every_learner():
    stream = generate_stream(200, 2, "heterogeneous")
    comparison = compare_learners(stream, ["pa", "ohkt"], shuffle=False)
    assert (comparison.reserved, comparison.checkpoints[-1]) == (40, 160)
    assert comparison.mistakes["pa"][0, -1] == learn(stream.take(slice(40, None)), "pa").mistakes
    assert comparison.mistakes["ohkt"][0, -1] == learn(stream, "ohkt").mistakes


def test_a_setting_reaches_the_learners_that_take_it():
    stream, learners = generate_stream(300, 5), ["paper", "paper:theta=0.1", "pa"]
    found = compare_learners(stream, learners, shuffle=False, settings={"theta": 0.9, "ties": "literal"})
    expected = [learn(stream, spec, ties="literal").mistakes for spec in ("paper:theta=0.9", *learners[1:])]
    assert [rows[0, -1] for rows in found.mistakes.values()] == expected
    with pytest.raises(InputError, match="takes the setting 'theta'"):
        compare_learners(stream, ["pa"], settings={"theta": 0.9})


@pytest.fixture(scope="module")
def real(data):
    folder = data / "20newsgroups"
    return {
        "newsgroups": newsgroups_domains(folder, folder / "vocabulary.txt"),
        "wine": wine_domains(data / "wine" / "wine_dataset.csv"),
    }


def test_stacked_makes_a_quarter_fewer_mistakes_than_algorithm_4_at_its_best(real):
    stream = real["newsgroups"].stream()
    assert (stream.n_samples, stream.n_features, stream.n_offline) == (3534, 61_188, 19)
    papers = [f"paper:theta={theta}" for theta in (0.2, 0.5, 0.8, 0.85, 0.9, 0.93, 0.95, 0.99)]
    comparison = compare_learners(stream, ["stacked", *papers])
    assert comparison.rate("stacked").mean <= 0.75 * min(comparison.rate(name).mean for name in papers)


@pytest.mark.parametrize(
    ("name", "setting"), [("wine", "homogeneous"), ("wine", "heterogeneous"), ("newsgroups", "heterogeneous")]
)
def test_no_method_beats_stacked(real, name, setting):
    learners = [name for name in LEARNERS.builtins if setting == "heterogeneous" or name != "hetotl"]
    comparison = compare_learners(real[name].stream(setting), learners, orders=3)
    assert min(learners, key=lambda name: comparison.rate(name).mean) == "stacked"
