"""Measures jotnow from outside. docs/benchmarks.md has the method and the figures."""
