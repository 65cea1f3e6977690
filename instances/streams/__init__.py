"""Streams of labelled samples: the type, its files, and the ways to make one."""
