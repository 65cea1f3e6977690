"""Policies: they place the classifiers and the hub, one slot at a time."""
