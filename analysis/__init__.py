"""Ratios, theorem checks, comparisons and figures."""
