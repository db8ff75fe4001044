"""The only way to ONNX Runtime, which sends telemetry unless it is told not to before it is first imported."""

import os
from typing import Any


def switch_telemetry_off() -> None:
    """Call this too before importing any library that may import ONNX Runtime by itself."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def load_runtime() -> Any:
    switch_telemetry_off()
    import onnxruntime

    # The variable does not reach the events that Windows collects.
    onnxruntime.disable_telemetry_events()
    return onnxruntime


def load_quantization() -> Any:
    load_runtime()
    from onnxruntime import quantization

    return quantization
