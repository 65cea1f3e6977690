"""Policies side by side on one instance, and their figures."""
