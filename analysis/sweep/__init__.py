"""Grids of runs that can be stopped, resumed and spread over a cluster. See docs/sweeps.md."""
