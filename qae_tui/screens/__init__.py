"""Screens: one for each task."""
