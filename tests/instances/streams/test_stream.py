import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OutputCodeClassifier
from sklearn.tree import DecisionTreeClassifier

from edgeopt import InputError, generate
from edgeopt.instances.streams.files import load_stream, save_stream
from edgeopt.instances.streams.generator import generate_stream, stream_for
from edgeopt.instances.streams.stream import Stream
from edgeopt.instances.streams.views import draw_views
from edgeopt.instances.votes import Votes

GOOD = {"features": [[1, 0], [0, 2]], "labels": [1, -1], "offline_scores": [[1], [1]]}
SPARSE = {"feature_values": [1, 2], "feature_columns": [0, 1], "row_starts": [0, 1, 2], "n_features": 2}


@pytest.mark.parametrize("labels", [[1, 0], [1, -1], [True, False], ["spam", "ham"], [2.0, 1.0]])
def test_the_later_label_is_positive(labels):
    assert Stream(**GOOD | {"labels": labels}).labels.tolist() == [1, -1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"features": [[1, np.nan], [0, 1]]}, r"features\[0\]\[1\] is nan"),
        ({"features": sparse.csr_array([[0, 0], [0, np.inf]])}, r"features\[1\]\[1\] is inf"),
        ({"features": [1, 2]}, "must be samples x features"),
        ({"labels": [1, -1, 1]}, "labels is 3, but must be 2"),
        ({"labels": [1, 2, 3]}, "has 3 values"),
        ({"labels": [1, np.nan]}, "missing"),
        ({"labels": ["a", None]}, "missing"),
        ({"offline_scores": [1, 1]}, "offline_scores is 2, but"),
        ({"views": [[1, 0, 0]]}, "views is 1 x 3, but must be 1 classifiers x 2 features"),
        ({"views": [[0, 2]]}, "true or false"),
    ],
)
def test_bad_streams(change, message):
    with pytest.raises(InputError, match=message):
        Stream(**GOOD | change)


@pytest.mark.parametrize("suffix", [".json", ".npz"])
@pytest.mark.parametrize("as_matrix", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize(("offline", "views"), [([[], []], None), ([[0.1], [-3]], [[True, False, True]])])
def test_files_keep_everything(tmp_path, suffix, as_matrix, offline, views):
    points = [[1 / 3, 0, 0], [0, 0, 0]]
    save_stream(Stream(as_matrix(points), [0, 1], offline, views, "here"), tmp_path / f"s{suffix}")
    loaded = load_stream(tmp_path / f"s{suffix}")
    assert sparse.issparse(loaded.features) == (as_matrix is not np.asarray)
    assert sparse.csr_array(loaded.features).toarray().tolist() == points
    assert (loaded.labels.tolist(), loaded.offline_scores.tolist(), loaded.origin) == (
        [-1, 1],
        offline,
        "here",
    )
    assert np.array_equal(loaded.views, views)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "reads format 1"),
        ({"labels": None}, "not a stream: it lacks labels"),
        ({"labels": {"a": 1}}, "labels"),
        ({"feature_columns": [0, 2]}, "not a valid sparse matrix"),
        ({"feature_columns": [0, 2**32]}, "not a valid sparse matrix"),
        ({"feature_columns": [0]}, "do not agree"),
        ({"row_starts": [0, 3, 2]}, "row_starts must rise"),
        ({"row_starts": []}, "row_starts must rise"),
        ({"n_features": 10**12}, "n_features must be"),
    ],
)
def test_bad_files(tmp_path, change, message):
    (tmp_path / "s.json").write_text(json.dumps({"format": 1} | GOOD | SPARSE | change))
    with pytest.raises(InputError, match=f"s.json: .*{message}"):
        load_stream(tmp_path / "s.json")


@pytest.mark.parametrize("classifier", [LogisticRegression(), DecisionTreeClassifier()])
@pytest.mark.parametrize("as_table", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_any_classifier_votes_as_it_predicts(classifier, as_table):
    points = np.random.default_rng(0).normal(size=(40, 3))
    words = np.where(points[:, 2] > 0, "cat", "dog")
    predictor = OutputCodeClassifier(classifier, code_size=5, random_state=0)  # it has no scores
    fitted = [model.fit(points[:, 1:], words) for model in (classifier, predictor)]
    stream = Stream.from_classifiers(as_table(points), words, fitted, [[0, 1, 1]] * 2)
    for scores, model in zip(stream.offline_scores.T, fitted, strict=True):
        assert np.array_equal(scores > 0, model.predict(points[:, 1:]) == "dog")
    assert np.array_equal(stream.labels > 0, words == "dog")


def test_classifiers_that_do_not_fit():
    fitted = LogisticRegression().fit([[0], [1]], ["a", "b"])
    for points, labels, model, message in [
        ([[0], [1]], ["a", "b"], LogisticRegression(), "already fitted"),
        ([[0], [1]], ["b", "c"], fitted, "its classes are"),
        ([[0], [1]], [1, 1], LogisticRegression().fit([[0], [1]], [1, 2]), "its classes are"),
        ([[0], [1]], [0, 1], LogisticRegression().fit([[0], [1]], [-1, 0]), "its classes are"),
        ([[0, 0], [1, 1]], ["a", "b"], fitted, "cannot score"),
    ]:
        with pytest.raises(InputError, match=f"offline classifier 0: .*{message}"):
            Stream.from_classifiers(points, labels, [model])


def test_views_are_equal_portions_or_a_share():
    portions = draw_views("heterogeneous", 19, 61_188, None, 0)
    assert (portions.sum(axis=0) == 1).all()
    assert set(portions.sum(axis=1)) == {3220, 3221}
    small, large = (draw_views("heterogeneous", 4, 100, share, 0) for share in (0.3, 0.7))
    assert (small.sum(axis=1).tolist(), large.sum(axis=1).tolist()) == ([30] * 4, [70] * 4)
    assert large[small].all()


@pytest.mark.parametrize("setting", ["homogeneous", "heterogeneous"])
def test_the_synthetic_stream_fits_its_instance_and_follows_its_seed(setting):
    instance = generate("tiny", setting=setting, classifiers=2)
    first, again, other = (stream_for(instance, seed) for seed in (1, 1, 2))
    assert (first.setting, first.n_samples, first.n_offline) == (setting, 12, 2)
    first.check_matches(instance)
    assert np.array_equal(first.offline_scores, again.offline_scores)
    assert not np.array_equal(first.offline_scores, other.offline_scores)


def test_a_mismatch_names_every_difference():
    with pytest.raises(InputError, match=r"setting is homo.*classifiers is 3 .* but 2 .*is 12 .* but 5 "):
        generate_stream(5, 2, "heterogeneous").check_matches(generate("tiny"))


def test_the_concept_drifts_from_the_first_offline_classifier_to_the_last():
    stream = generate_stream(4000, 5)
    right = stream.offline_scores * stream.labels[:, None] > 0
    assert right[:500, 0].mean() > right[:500, -1].mean() + 0.1
    assert right[-500:, -1].mean() > right[-500:, 0].mean() + 0.1


def test_an_oversized_stream_is_refused():
    with pytest.raises(InputError, match="may be at most"):
        generate_stream(10**12)


@pytest.mark.parametrize("label", [-1, 1])
def test_the_optimum_equals_a_search_over_weights(label):
    weights = np.array([row for row in itertools.product(range(4), repeat=3) if any(row)])
    for pattern in itertools.product([-1, 0, 1], repeat=3):
        best = (label * weights @ pattern).max()
        for votes in (Votes([pattern], [label]), Votes([[pattern]], [label])):
            assert (votes.optimal_mistakes(), votes.optimal_mistakes("literal")) == (best <= 0, best < 0)


@pytest.mark.parametrize(("votes", "labels"), [([[2]], [1]), ([[1]], [0]), ([1], [1]), ([[[1, 1]]], [1])])
def test_bad_votes(votes, labels):
    with pytest.raises(InputError, match="must"):
        Votes(votes, labels)
