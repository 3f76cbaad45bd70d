"""The two failures that a user sees as one message, without a traceback."""


class InputError(ValueError):
    """Bad data or settings (exit 2). Names the file, the place and the cause, and quotes no passage."""


class RunError(RuntimeError):
    """A run that could not go on (exit 1). Its finished rounds are kept."""
