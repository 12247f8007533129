"""Trigger models: one file for each architecture."""
