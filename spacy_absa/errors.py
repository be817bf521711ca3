class UsageError(ValueError):
    """A mistake that the user can fix. Commands print it without a traceback."""
