"""Domain-adaptive classification between a device and an edge server (Abkenar et al.)."""
