"""Argument models: one file for each architecture."""
