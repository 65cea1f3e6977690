"""Readers that turn other people's files into instances and streams."""
