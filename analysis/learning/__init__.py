"""Learners side by side, and their figures."""
