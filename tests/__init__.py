"""Keeps midnight out of a run of the tests, since many of them date their notes from the day on which it starts."""

import os
import time
from datetime import datetime

_HOURS_TO_SPARE = 3

# Child processes inherit the zone. Windows takes it from the system's settings alone.
if hasattr(time, "tzset") and datetime.now().hour >= 24 - _HOURS_TO_SPARE:
    hours_behind_utc = time.localtime().tm_gmtoff // -3600 + _HOURS_TO_SPARE
    os.environ["TZ"] = f"ZZZ{hours_behind_utc:+}"
    time.tzset()
