"""The exceptions that Unbraid raises on purpose."""


class UnbraidError(Exception):
    """Something that the user can put right. The message is one plain line."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the call that is reporting to it."""
