"""Times and stops as users write and read them."""

import re
from fractions import Fraction

from problems.tsptw.instance import NEVER, TimeWindows
from problems.units import amount

_CLOCK = re.compile(
    r"(?i)(\d{1,11})(?::([0-5]\d)(?::([0-5]\d(?:[.,]\d{1,12})?))?)?\s*(?:([ap])\.? ?m\.?)?",
    re.ASCII,
)


def clock_minutes(text: str) -> Fraction | None:
    """The minutes since midnight of 9:30, 09:30:15 or 9 pm. Hours may count on past 24."""
    found = _CLOCK.fullmatch(text)
    if not found or not (found[2] or found[4]):
        return None
    hours = int(found[1])
    if found[4]:
        if hours > 12:
            return None
        hours = hours % 12 + 12 * (found[4] in "pP")
    return 60 * hours + int(found[2] or 0) + Fraction((found[3] or "0").replace(",", ".")) / 60


def time_text(instance: TimeWindows, units: int) -> str:
    """A moment, exactly: on the clock if the windows were, with seconds where it has any."""
    if not instance.clock:
        return span_text(instance, units)
    minutes, rest = divmod(int(units), 10**instance.decimals)
    text = f"{minutes // 60}:{minutes % 60:02}"
    if not rest:
        return text
    whole, point, fraction = span_text(instance, 60 * rest).partition(".")
    return f"{text}:{whole:0>2}{point}{fraction}"


def span_text(instance: TimeWindows, units: int) -> str:
    """A plain amount, without zeros at the end of its decimals."""
    text = str(amount(int(units), instance.decimals))
    return text.rstrip("0").rstrip(".") if instance.decimals else text


def window_text(instance: TimeWindows, stop: int) -> str:
    opens, closes = instance.opens[stop], instance.closes[stop]
    if closes == NEVER:
        return f"from {time_text(instance, opens)}" if opens else "any time"
    return f"{time_text(instance, opens)} to {time_text(instance, closes)}"


def stop_name(instance: TimeWindows, stop: int) -> str:
    """What a sentence calls the stop."""
    name = instance.names[stop]
    return f"stop {name}" if name.isdecimal() else name


def has_names(instance: TimeWindows) -> bool:
    return any(name != str(number) for number, name in enumerate(instance.names, start=1))
