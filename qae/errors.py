"""The error that qae raises for anything that a user can put right."""


class QaeError(Exception):
    """Its message gives the cause and the fix, and is shown without a traceback."""
