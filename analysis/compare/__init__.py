"""Solvers and formulations side by side, under the same limits."""
