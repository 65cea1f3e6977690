"""The claims of the paper and their corrections: constants, verdicts, and a search for counterexamples."""
