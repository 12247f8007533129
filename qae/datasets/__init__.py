"""Annotated data: one reader per format, all giving the same records."""
