"""A policy of your own, which examples/sweep.toml runs with several values of its parameter."""

import edgeopt as eo


class Patient:
    """Stay put, and take the slot's best placement only every `patience` slots or when forced to."""

    def __init__(self, patience=2):
        self.patience = patience

    def place(self, slot):
        if slot.index % self.patience and slot.fits(slot.previous):
            return slot.previous
        return eo.best_placement(slot.costs)
