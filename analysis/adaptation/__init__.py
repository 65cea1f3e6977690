"""The second paper's experiments, figures and claims."""
