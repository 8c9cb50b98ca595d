"""Inputs of any size whose answers are known by arithmetic, and the commands that read them."""
