import ctypes

TRIM_SECONDS = 5

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


def return_free_memory() -> None:
    """glibc keeps what was freed: the scratch space of loading a model, or of one large request."""
    if _trim:
        _trim(0)
