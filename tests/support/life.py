"""A small made-up life, dated from today."""

import os
import time
from datetime import date, timedelta

from tests.support.files import write

TODAY = date.today()
LAST_MONDAY = TODAY - timedelta(TODAY.weekday() + 7)
LAST_WEEK = ["Hung the shelves.", "Lunch with Ada.", "Sold the cello."]
LONG_AGO = TODAY - timedelta(400)


def ago(days):
    return TODAY - timedelta(days)


def daily(day, line):
    return {f"Daily/{day}.md": f"# {day}\n\n## Log of the day\n- {line} And so to bed.\n\n## Tasks\n- [ ]\n"}


def write_life(folder):
    files = {
        "Car.md": "The parking fine was 65 euro, paid by card.\n",
        "Books/May Sarton.md": "---\nrating: 5\nstatus: read\naliases: [Sarton]\n---\n"
        "Her journals treat solitude as work.\n",
        "Books/1984.md": "---\nrating: 3.5\nstatus: read\n---\nWinston's job in 1984 is to rewrite the news.\n",
        "Books/Emma.md": "---\nrating: 10\nstatus: [reading, lent]\n---\nMatchmaking goes wrong.\n",
        "Workshop.md": f"# Workshop\n\n## {LONG_AGO}\n\nPlaned a stool.\n\n## {ago(300)}\n\nGlued a stool.\n",
        "Kitchen.md": f"# Kitchen\n\n- [ ] Order tiles 📅 {ago(2)}\n- [x] Measure up\n- [ ] Ring the joiner #phone\n",
        "Work.org": f"#+status: active\n* TODO Send the report\n  DEADLINE: <{ago(-20)}>\n",
        "memo.m4a": b"sound",
    }
    for days, line in enumerate(LAST_WEEK):
        files |= daily(LAST_MONDAY + timedelta(2 * days), line)
    for days in range(20, 120, 10):
        files |= daily(ago(days), f"Swam {days} lengths at the lido.")
        files |= daily(ago(days + 1), f"Lunch with guest {days}.")
    write(folder, files)
    # As after a move to a new computer, in the middle of last week.
    moved = time.mktime((LAST_MONDAY + timedelta(3)).timetuple())
    for file in folder.rglob("*.*"):
        os.utime(file, (moved, moved))
    return folder


def sent(recalled):
    return "\n".join(hit.text for hit in recalled)
