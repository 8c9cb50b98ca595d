"""The benchmark behind scripts/bench: harness beside its peers."""
