"""Errors whose message is meant for the caller: what happened, and what to do next."""


class AlvearyError(Exception):
    """Base of every expected failure. Doors show the message as it is."""


class InvalidInput(AlvearyError):
    """The call is malformed or past a limit."""


class NotFound(AlvearyError):
    """The thing does not exist, or the caller may not know that it does."""


class Conflict(AlvearyError):
    """Someone else changed or holds the thing."""


class Forbidden(AlvearyError):
    """The caller is known but may not do this."""


class InsufficientScope(Forbidden):
    def __init__(self, scope: str) -> None:
        super().__init__(f"Insufficient scope: '{scope}' required")
        self.scope = scope


class StoreError(AlvearyError):
    """The database cannot be read or written."""


class Unauthenticated(AlvearyError):
    """The credential is missing, unknown, expired or revoked."""


class TooManyRequests(AlvearyError):
    def __init__(self, what: str, seconds: int) -> None:
        self.retry_after = max(1, seconds)
        wait = f"{self.retry_after} s" if seconds < 120 else f"{-(-seconds // 60)} minutes"
        super().__init__(f"Too many {what}. Try again in {wait}.")
