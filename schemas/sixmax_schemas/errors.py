"""The error that a user can act on."""


class SixmaxError(ValueError):
    """Bad input or set-up. The message names the cause, and is shown without a traceback."""
