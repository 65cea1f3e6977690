"""The experiments of both papers, and their claims beside what is measured."""
