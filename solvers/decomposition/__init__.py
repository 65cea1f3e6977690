"""The solver behind `auto`. docs/method.md explains it, and why its bound is valid."""
