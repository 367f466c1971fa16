"""Compares formats, recipes and matrix units with other projects' code, for bench/references."""
