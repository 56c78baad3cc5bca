"""What a form sent."""

import re
from datetime import datetime, time

from flask import request

from clinic.access.typed_codes import read_groups
from clinic.common import form_values
from clinic.common.body_map import typed_spot
from clinic.records.captures import Target
from pipeline.errors import AccountError, RecordError


def typed(name: str) -> str:
    """Return a field of the form, or "" if it was not sent."""
    return request.form.get(name, "")


def typed_twice(name: str) -> str:
    """Return a secret that had to be typed twice, or raise if the two entries differ."""
    if typed(name) != typed(f"{name}_again"):
        raise AccountError("the two entries differ")
    return typed(name)


def page_number() -> int:
    return min(max(request.args.get("page", 0, int), 0), 10**6)


def typed_time() -> datetime:
    """Return the date and time of the form.

    If they were left as the form showed them, the clock was right, so this returns the present.
    """
    if typed("shown") == f"{typed('day')} {typed('time')}":
        return datetime.now()
    if not (hour := re.fullmatch(r"([01]?[0-9]|2[0-3])[:.]?([0-5][0-9])", typed("time").strip())):
        raise RecordError("write the time as hours:minutes, such as 14:30")
    return datetime.combine(form_values.day(typed("day")), time(int(hour[1]), int(hour[2])))


def typed_code(shown: str | None) -> str:
    """Return the recovery code of the form. With `shown`, it must be that code."""
    return read_groups(request.form.getlist("code"), shown)


def typed_target() -> Target:
    """Return where the form says that a photograph goes."""
    spot = typed_spot(typed("site"), (typed("x"), typed("y"))) if "x" in request.form else None
    return Target(typed("patient") or None, typed("lesion") or None, bool(typed("overview")), spot)
