"""Tells the files that a cloud drive shows but does not hold. Opening one would download it."""

import os
import re

ONLY_IN_THE_CLOUD = "only in the cloud; download it, or allow downloads in the settings"
STUB_OF_ICLOUD = "only in the cloud; download it in the Finder"
# OFFLINE, RECALL_ON_OPEN and RECALL_ON_DATA_ACCESS, which OneDrive, Dropbox and iCloud set on Windows.
_WINDOWS_ATTRIBUTES = 0x1000 | 0x40000 | 0x400000
# SF_DATALESS.
_MACOS_FLAG = 0x40000000
# Before macOS 14, iCloud put a hidden file in place of each that it took away.
_ICLOUD_STUB = re.compile(r"\.(.+)\.icloud", re.DOTALL)


def is_only_in_the_cloud(info: os.stat_result) -> bool:
    on_windows = getattr(info, "st_file_attributes", 0) & _WINDOWS_ATTRIBUTES
    on_macos = getattr(info, "st_flags", 0) & _MACOS_FLAG
    return bool(on_windows or on_macos)


def name_behind_stub(name: str) -> str:
    """Of the file that this one stands for. Nothing if it is no stub."""
    stub = _ICLOUD_STUB.fullmatch(name)
    return stub[1] if stub else ""


def stub_for(name: str) -> str:
    return f".{name}.icloud"
