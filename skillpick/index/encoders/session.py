"""onnxruntime, set up our way."""

import os
from typing import Any

import numpy as np

PROBE_WIDTH = 64


def open_session(graph: bytes, threads: int, *, guarded: bool = True) -> Any:
    """`guarded` keeps 8-bit sums from overflowing, and takes half as long again."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_session_config_entry("session.x64quantprecision", str(int(guarded)))
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def sums_overflow(probe: bytes) -> bool:
    """They do on x86 processors that lack VNNI. The probe adds up ones, each as the largest 8-bit product."""
    (sums,) = open_session(probe, 1, guarded=False).run(None, {"ones": np.ones((16, PROBE_WIDTH), np.float32)})
    return not np.allclose(sums, PROBE_WIDTH, rtol=0.01)
