"""Solvers: they know the future, and return an interval that holds the optimum."""
