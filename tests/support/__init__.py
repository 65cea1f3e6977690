"""What the tests share: an independent brute force, and tiny instances for it."""
