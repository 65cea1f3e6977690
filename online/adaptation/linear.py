"""The device's light model: d weights and an intercept. It predicts 1 where the score is positive."""

import numpy as np

from ...instances.arrays import Bools, Floats
from ...instances.errors import known

LEARNERS = ("svm", "logistic")


def fit_linear(features: Floats, labels: Bools, learner: str = "svm", *, standardise: bool = False) -> Floats:
    """Weights, then the intercept. With one class or no sample, the model is a constant.

    Standardising uses these samples alone and is folded into the result, which applies to raw features.
    """
    from sklearn import config_context
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC

    is_svm = known(learner, LEARNERS, "learner") == "svm"
    if labels.all() or not labels.any():
        return np.append(np.zeros(features.shape[1]), 1.0 if labels.any() else -1.0)
    shift, scale = np.zeros(features.shape[1]), 1.0
    with config_context(assume_finite=True, skip_parameter_validation=True):
        if standardise:
            scaler = StandardScaler().fit(features)
            shift, scale = scaler.mean_, scaler.scale_
        model = LinearSVC(dual=False) if is_svm else LogisticRegression()
        model.fit((features - shift) / scale, labels)
    weights = model.coef_[0] / scale
    return np.append(weights, model.intercept_[0] - weights @ shift)


def score(models: Floats, features: Floats) -> Floats:
    """The scores of `features` (..., samples, d) under `models` (..., d + 1)."""
    return (features @ models[..., :-1, None])[..., 0] + models[..., -1:]
