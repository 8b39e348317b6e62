"""Drills that try to break the promises of docs/operations.md, on loopback and in scratch folders."""
