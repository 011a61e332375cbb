"""Numbers as the report writes them."""

import math

MINUS = "\N{MINUS SIGN}"
UNKNOWN = "\N{EN DASH}"


def number(value: float | None) -> str:
    return UNKNOWN if value is None else f"{round(value):,}".replace("-", MINUS)


def signed(value: float) -> str:
    return f"+{number(value)}" if round(value) > 0 else number(value)


def rate(value: float) -> str:
    """Above zero, with a decimal if it is small."""
    return number(value) if value >= 10 else f"{max(value, 0.1):.1f}"


def rough(value: float) -> str:
    """Rounded up to two significant digits."""
    step = 10 ** max(int(math.log10(value)) - 1, 0)
    return number(math.ceil(value / step) * step)


def percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return UNKNOWN
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def duration(seconds: float) -> str:
    if seconds < 0.0001:
        return "<0.1 ms"
    if seconds >= 0.9995:
        return f"{seconds:.1f} s"
    return f"{1000 * seconds:.1f} ms" if seconds < 0.00995 else f"{1000 * seconds:.0f} ms"
