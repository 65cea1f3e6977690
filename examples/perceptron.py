"""A learner of your own.

edgeopt learn --learner examples/perceptron.py:Perceptron:trust=0.5 --learner paper
"""

import numpy as np


class Perceptron:
    """A perceptron on the features, on top of the mean offline score."""

    def __init__(self, trust=1.0):
        self.trust = trust
        self.weights = None

    def predict(self, sample):
        if self.weights is None:
            self.weights = np.zeros(sample.n_features)
        offline = sample.offline_scores.mean() if sample.offline_scores.size else 0.0
        return self.trust * offline + self.weights[sample.columns] @ sample.values

    def update(self, sample, label):
        if label * self.predict(sample) <= 0:
            self.weights[sample.columns] += label * sample.values
