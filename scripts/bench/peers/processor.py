"""The processor that a time was measured on."""

import os
import platform
import re
from pathlib import Path

from numpy._core._multiarray_umath import __cpu_features__


def processor() -> str:
    """With the instructions that multiply 8-bit numbers, on which our encoder's speed depends most."""
    listed = dict(re.findall(r"^(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    name, flags = listed.get("model name", platform.machine()), listed.get("flags", "").split()
    # numpy asks the processor as onnxruntime does, so it also sees when instructions are hidden from this process.
    if __cpu_features__.get("AVX512VNNI"):
        name += " with AVX-512 VNNI"
    elif "avx512_vnni" in flags:
        name += " held to AVX2"
    elif "avx2" in flags:
        name += " with AVX-VNNI" if "avx_vnni" in flags else " without VNNI"
    return f"{len(os.sched_getaffinity(0))} cores of {name}"
