"""What a process must ask of Windows itself. Import it only there."""

import ctypes
import errno
import io
import locale
import os
import stat
import sys
from contextlib import suppress
from typing import Any, TextIO

assert sys.platform == "win32"

_MOVABLE = 2
_THIS_PROCESS = ctypes.c_void_p(-1)
_BELOW_NORMAL_PRIORITY_CLASS = 0x4000
_JOB_OBJECT_EXTENDED_LIMIT_INFORMATION = 9
_JOB_OBJECT_LIMIT_PROCESS_MEMORY = 0x100
_LOCALE_SNAME = 0x5C
_LOCALE_IFIRSTDAYOFWEEK = 0x100C
_LOCALE_NAME_MAX_LENGTH = 85


class _BasicLimits(ctypes.Structure):
    """JOBOBJECT_BASIC_LIMIT_INFORMATION"""

    _fields_ = (
        ("PerProcessUserTimeLimit", ctypes.c_int64),
        ("PerJobUserTimeLimit", ctypes.c_int64),
        ("LimitFlags", ctypes.c_uint32),
        ("MinimumWorkingSetSize", ctypes.c_size_t),
        ("MaximumWorkingSetSize", ctypes.c_size_t),
        ("ActiveProcessLimit", ctypes.c_uint32),
        ("Affinity", ctypes.c_size_t),
        ("PriorityClass", ctypes.c_uint32),
        ("SchedulingClass", ctypes.c_uint32),
    )


class _ExtendedLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION"""

    _fields_ = (
        ("BasicLimitInformation", _BasicLimits),
        ("IoInfo", ctypes.c_uint64 * 6),
        ("ProcessMemoryLimit", ctypes.c_size_t),
        ("JobMemoryLimit", ctypes.c_size_t),
        ("PeakProcessMemoryUsed", ctypes.c_size_t),
        ("PeakJobMemoryUsed", ctypes.c_size_t),
    )


def lower_own_priority() -> None:
    ctypes.windll.kernel32.SetPriorityClass(_THIS_PROCESS, _BELOW_NORMAL_PRIORITY_CLASS)


def limit_own_memory(most_bytes: int) -> None:
    """Only a job has such a limit, so the process joins one of its own, which lasts as long as the process."""
    kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    kernel.CreateJobObjectW.restype = ctypes.c_void_p
    limits = _ExtendedLimits(_BasicLimits(LimitFlags=_JOB_OBJECT_LIMIT_PROCESS_MEMORY), ProcessMemoryLimit=most_bytes)
    job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
    is_limited = kernel.SetInformationJobObject(
        job, _JOB_OBJECT_EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
    )
    if not is_limited or not kernel.AssignProcessToJobObject(job, _THIS_PROCESS):
        raise ctypes.WinError(ctypes.get_last_error())


def add_html_to_clipboard(window: int, html: str) -> None:
    """Adds the "HTML Format", whose header gives the offsets of its parts. The HTML must be ASCII."""
    header = "Version:0.9\r\nStartHTML:{:010}\r\nEndHTML:{:010}\r\nStartFragment:{:010}\r\nEndFragment:{:010}\r\n"
    opening, closing = "<html><body><!--StartFragment-->", "<!--EndFragment--></body></html>"
    start = len(header.format(0, 0, 0, 0))
    inner = start + len(opening)
    offsets = (start, inner + len(html) + len(closing), inner, inner + len(html))
    data = f"{header.format(*offsets)}{opening}{html}{closing}\0".encode("ascii")
    user, kernel = ctypes.WinDLL("user32"), ctypes.WinDLL("kernel32")
    kernel.GlobalAlloc.restype = kernel.GlobalLock.restype = ctypes.c_void_p
    if user.OpenClipboard(ctypes.c_void_p(window)):
        # The memory belongs to the clipboard from here on.
        memory = ctypes.c_void_p(kernel.GlobalAlloc(_MOVABLE, ctypes.c_size_t(len(data))))
        ctypes.memmove(kernel.GlobalLock(memory), data, len(data))
        kernel.GlobalUnlock(memory)
        user.SetClipboardData(user.RegisterClipboardFormatW("HTML Format"), memory)
        user.CloseClipboard()


def take_narrow_paths_as_utf8() -> None:
    """Libraries hand UTF-8 to the C runtime, which would read it in the system's code page and miss the file."""
    # Windows 10 has had this locale since 2018.
    with suppress(locale.Error):
        locale.setlocale(locale.LC_CTYPE, ".UTF-8")


def locale_and_first_weekday() -> tuple[str, int | None]:
    """Returns both from the user's regional format, such as "en-AU" and 0 for Monday."""

    def ask(what: int) -> str:
        answer = ctypes.create_unicode_buffer(_LOCALE_NAME_MAX_LENGTH)
        ctypes.windll.kernel32.GetLocaleInfoEx(None, what, answer, len(answer))
        return str(answer.value)

    day = ask(_LOCALE_IFIRSTDAYOFWEEK)
    return ask(_LOCALE_SNAME), int(day) if day.isdecimal() else None


def tzset() -> None:
    """Python has no `time.tzset` on Windows, though the C runtime that it uses has one."""
    ctypes.cdll.ucrtbase["_tzset"]()


class _Pipe(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
            raise


def with_broken_pipe_errors(stream: TextIO) -> TextIO:
    """Makes a pipe whose reader has left raise BrokenPipeError as on other systems, not "Invalid argument"."""
    if not stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode):
        return stream
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(pipe, stream.encoding, stream.errors, line_buffering=True)
