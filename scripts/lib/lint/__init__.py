"""The driver behind scripts/lint."""
