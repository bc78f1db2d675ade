"""onnxruntime, set up our way."""

import os
from typing import Any

RUNS_OFTEN = True
"""Packing the weights for the processor doubles the time to open a session. One request does not win that back."""


def open_session(graph: bytes, threads: int) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Our graphs are fused already, and the optimiser may fuse back what they keep apart for speed.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.disable_prepacking", "0" if RUNS_OFTEN else "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
