"""The values behind levels, such as intervals and dates, as plain values that a file can hold."""

import datetime as dt
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from rtree.base.errors import DataError
from rtree.rcompat.labels import label_of


def pack_original(value: Any) -> Any:
    """Return a scalar, or a tuple that starts with the type. Other objects become their labels."""
    match value:
        case None | str() | int() | float():
            return value
        case np.number() | np.bool_():
            return value.item()
        case tuple():
            return ("tuple", *map(pack_original, value))
        case pd.Interval():
            return ("interval", pack_original(value.left), pack_original(value.right), value.closed)
        case dt.datetime():
            zone = getattr(value.tzinfo, "key", None) or getattr(value.tzinfo, "zone", None)
            return ("datetime", value.isoformat(), zone)
        case dt.date():
            return ("date", value.isoformat())
        case dt.time():
            return ("time", value.isoformat())
        case dt.timedelta():
            return ("duration", str(pd.Timedelta(value)))
        case pd.Period():
            return ("period", value.ordinal, value.freqstr)
        case Decimal():
            return ("decimal", str(value))
    return label_of(value)


def unpack_original(packed: Any) -> Any:
    """Undo `pack_original`."""
    try:
        match packed:
            case None | str() | int() | float():
                return packed
            case ("tuple", *parts):
                return tuple(map(unpack_original, parts))
            case ("interval", left, right, closed):
                return pd.Interval(unpack_original(left), unpack_original(right), closed)
            case ("datetime", str(text), None):
                return pd.Timestamp(text)
            case ("datetime", str(text), str(zone)):
                return pd.Timestamp(text).tz_convert(ZoneInfo(zone))
            case ("date", str(text)):
                return dt.date.fromisoformat(text)
            case ("time", str(text)):
                return dt.time.fromisoformat(text)
            case ("duration", str(text)):
                return pd.Timedelta(text)
            case ("period", int(ordinal), str(frequency)):
                return pd.Period(ordinal=ordinal, freq=frequency)
            case ("decimal", str(text)):
                return Decimal(text)
    except (ValueError, TypeError, KeyError, ArithmeticError, OSError):
        pass
    raise DataError("A level has a value of no known type.")
