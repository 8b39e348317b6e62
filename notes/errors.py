"""What can go wrong with a jot. Each message says what to do; each interface translates them once."""


class JotError(Exception):
    code = "invalid"


class Invalid(JotError):
    pass


class NotFound(JotError):
    code = "not_found"


class Conflict(JotError):
    code = "conflict"


class TooLarge(JotError):
    code = "too_large"


class QuotaExceeded(JotError):
    code = "quota_exceeded"


class ReadOnly(JotError):
    code = "read_only"
