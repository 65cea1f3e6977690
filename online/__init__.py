"""Algorithms that decide without seeing the future, and the loops that drive them."""
