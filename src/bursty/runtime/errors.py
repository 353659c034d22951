"""The one exception that users are meant to see."""


class BurstyError(ValueError):
    """Bad input or an impossible request. The message names the place, cause and remedy."""
