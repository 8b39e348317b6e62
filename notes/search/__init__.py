"""Finding jots by their words and their meaning. docs/search.md explains the method."""
