"""Learners: they predict each sample's label, then learn from it."""
