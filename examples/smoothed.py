"""A policy of your own, and the way from it to a certified ratio.

python examples/smoothed.py
edgeopt run --policy examples/smoothed.py:Smoothed:horizon=8 --policy paper
"""

from dataclasses import replace

import edgeopt as eo


class Smoothed:
    """Place for this slot plus `horizon` more at the prices' moving average."""

    def __init__(self, horizon=4, step=0.3):
        self.horizon, self.step = horizon, step
        self.average = None

    def place(self, slot):
        now, ahead = slot.costs, self.horizon
        if self.average is None:
            self.average = now.classifier
        self.average = self.average + self.step * (now.classifier - self.average)
        outlook = replace(
            now,
            classifier=now.classifier + ahead * self.average,
            hub=(1 + ahead) * now.hub,
            delay=(1 + ahead) * now.delay,
            dispatch=(1 + ahead) * now.dispatch,
        )
        return eo.best_placement(outlook)  # within the capacities, and start-ups included


if __name__ == "__main__":
    print(eo.check_policy(Smoothed))
    instance = eo.generate("city", seed=1, slots=24)
    optimum = eo.solve(instance, time_limit=10)
    print(eo.ratio(eo.simulate(instance, Smoothed(horizon=8)), optimum))
