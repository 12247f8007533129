"""Widgets. They draw what they are given and post what the user did."""
